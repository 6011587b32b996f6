/* Looks for entries at or below a cover, in the index of each repository. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/tracked/tracked.h"
#include "executor/lib/host/gitindex.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* The bytes that are read or compared in all, so that a hostile index cannot hold up the launch. */
#define MAX_WORK ((size_t)256 << 20)
enum { SHA1_BYTES = 20, SHA256_BYTES = 32 };

struct search {
	const struct survey *survey;
	struct verdict verdict;
	size_t work_left;
	const char *top; /* of the repository that is being read */
	bool is_sparse;
};

static bool spend(struct search *search, size_t bytes)
{
	search->work_left -= bytes < search->work_left ? bytes : search->work_left;
	return search->work_left > 0;
}

/* How much of `path` is the cover that decides it; 0 if the sandbox sees the host's file. */
static size_t cover_length(struct search *search, const char *path)
{
	size_t length = strlen(search->top), decided = 0;

	do {
		const json_t *covers;

		length += 1 + strcspn(path + length + 1, "/");
		covers = json_object_getn(search->survey->covers, path, length);
		if (covers)
			decided = json_is_true(covers) ? length : 0;
	} while (spend(search, length) && path[length] &&
		 json_object_getn(search->survey->parents, path, length));
	return decided;
}

static void visit(const struct index_entry *entry, void *context)
{
	struct search *search = context;
	AUTO_FREE char *path = search->work_left ? format("%s/%s", search->top, entry->name) : NULL;
	size_t length = path && spend(search, strlen(path)) ? cover_length(search, path) : 0;
	bool is_present = length && !path[length];
	/* In a sparse checkout, git takes skip-worktree off each file that is there. */
	bool loses_mark = is_present && search->is_sparse;

	if (!length || entry->assume_unchanged || (entry->skip_worktree && !loses_mark))
		return;
	/* An empty directory is how a submodule looks before it is cloned. */
	if (is_present && entry->is_gitlink)
		return;
	if (loses_mark)
		search->verdict.option = "--assume-unchanged";
	path[length] = '\0';
	bytes_put(search->verdict.tracked, path, json_true());
}

static bool read_index(struct search *search, int directory, const char *name)
{
	AUTO_CLOSE int fd = open_regular(directory, name);
	AUTO_FREE char *bytes = NULL;
	struct reader index = { 0 };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !spend(search, (size_t)status.st_size))
		return false;
	bytes = read_all(fd, (size_t)status.st_size, &index.left);
	index.next = (const uint8_t *)bytes;
	return bytes &&
	       (index_visit(index, SHA1_BYTES, visit, search) ||
		index_visit(index, SHA256_BYTES, visit, search)) &&
	       search->work_left > 0;
}

/* A split index keeps most of its entries in sharedindex.ID. */
static bool is_index(const char *name)
{
	static const char shared[] = "sharedindex.";

	return strcmp(name, "index") == 0 || strncmp(name, shared, strlen(shared)) == 0;
}

static void read_repository(struct search *search, const char *directory)
{
	AUTO_CLOSE int fd = open(directory, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(fd);
	const char *name;
	json_t *unused;

	search->is_sparse = faccessat(fd, "info/sparse-checkout", F_OK, 0) == 0;
	json_object_foreach (entries, name, unused)
		if (is_index(name) && !read_index(search, fd, name))
			search->verdict.unread = directory;
}

struct verdict read_indexes(const struct survey *survey)
{
	struct search search = { .survey = survey,
				 .verdict = { json_object(), "--skip-worktree", NULL },
				 .work_left = MAX_WORK };
	json_t *directory;

	json_object_foreach (survey->repositories, search.top, directory)
		read_repository(&search, json_string_value(directory));
	return search.verdict;
}
