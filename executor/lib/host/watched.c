#include "executor/lib/host/watched.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/imports.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_INSTRUCTION_BYTES ((size_t)4 << 20)
/* The kernel's limit for one path, and Claude Code's for imports of imports. */
enum { MAX_LINKS = 40, MAX_IMPORT_HOPS = 5 };

static char *lower_case(const char *path)
{
	char *lower = format("%s", path);

	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return lower;
}

static void add_ignoring_case(json_t *set, const char *path)
{
	AUTO_FREE char *lower = lower_case(path);

	set_add(set, lower);
}

bool watched_may_read(const struct watched *watched, const char *path)
{
	const char *bound;
	json_t *unused;

	json_object_foreach (watched->bounds, bound, unused)
		if (path_within(path, bound))
			return true;
	return false;
}

/* Adds a path without what may lie below it. */
static void add_single(struct watched *watched, const char *path, bool exists)
{
	add_ignoring_case(watched->singles, path);
	if (!watched_may_read(watched, path) || member(watched->entries, path))
		return;
	bytes_put(exists ? watched->entries : watched->absent, path, json_null());
}

/* Reads a link into `destination`. False for anything else, and for an absent path. */
static bool is_link(struct watched *watched, const char *path, char destination[PATH_MAX])
{
	ssize_t size =
		member(watched->plain, path) ? -1 : readlink(path, destination, PATH_MAX - 1);

	if (size < 0)
		set_add(watched->plain, path);
	else
		destination[size] = '\0';
	return size >= 0;
}

/* What is absent is taken for a directory, since a sandbox can make it one. */
static char *resolve(struct watched *watched, const char *path, int links_left)
{
	AUTO_FREE char *real = allocate(strlen(path) + 2, 1);
	char destination[PATH_MAX];
	size_t end = 0;

	for (size_t length; *(path += strspn(path, "/")); path += length) {
		size_t parent = end;

		length = strcspn(path, "/");
		if (length <= 2 && strspn(path, ".") >= length) {
			end = length == 2 && end ? (size_t)(strrchr(real, '/') - real) : end;
			real[end] = '\0';
			continue;
		}
		real[end++] = '/';
		memcpy(real + end, path, length);
		real[end += length] = '\0';
		if (end >= PATH_MAX)
			return NULL;
		if (is_link(watched, real, destination)) {
			AUTO_FREE char *rest =
				format("%.*s/%s%s", *destination == '/' ? 0 : (int)parent, real,
				       destination, path + length);

			add_single(watched, real, true);
			return links_left ? resolve(watched, rest, links_left - 1) : NULL;
		}
		if (path[length])
			add_ignoring_case(watched->ways, real);
	}
	return format("%s", end ? real : "/");
}

char *watched_resolve(struct watched *watched, const char *path)
{
	return resolve(watched, path, MAX_LINKS);
}

void watched_add(struct watched *watched, const char *path)
{
	append(watched->pending, json_string_nocheck(path));
}

static void add_imports(struct watched *watched, const char *path, int hops_left);

static void add_imported(struct watched *watched, const char *path, int hops_left)
{
	AUTO_FREE char *end = watched_resolve(watched, path);
	struct stat status;
	bool exists = end && lstat(end, &status) == 0;

	if (!end || (exists && S_ISDIR(status.st_mode)))
		return;
	add_single(watched, end, exists);
	if (exists)
		add_imports(watched, path, hops_left);
}

/* An import is relative to the file. If that is a link, both of its directories are tried. */
static void add_imports(struct watched *watched, const char *path, int hops_left)
{
	AUTO_FREE char *end = watched_resolve(watched, path);
	const char *const files[] = { path, end };
	json_auto_t *imports = NULL;
	AUTO_FREE char *content = NULL;
	AUTO_CLOSE int fd = -1;
	const char *import;
	size_t length = 0;
	json_t *unused;

	if (!end || !watched_may_read(watched, end) || number(watched->imported, end) >= hops_left)
		return;
	bytes_put(watched->imported, end, json_integer(hops_left));
	fd = open_regular(AT_FDCWD, end);
	content = fd < 0 ? NULL : read_all(fd, MAX_INSTRUCTION_BYTES, &length);
	close_fd(&fd);
	imports = imports_of(content, content ? length : 0);
	json_object_foreach (imports, import, unused)
		for (size_t i = 0; i < ARRAY_LEN(files); i++) {
			int directory =
				*import == '/' ? 0 : (int)(strrchr(files[i], '/') - files[i]);
			AUTO_FREE char *named = format("%.*s/%s", directory, files[i], import);

			add_imported(watched, named, hops_left - 1);
		}
}

/* Claude Code keeps whole checkouts in .claude/worktrees. They are no part of its settings. */
static bool is_checkouts(const char *tree, size_t tree_length, const char *path)
{
	static const char claude[] = "/.claude";
	size_t length = strlen(claude);

	return tree_length >= length && strncmp(tree + tree_length - length, claude, length) == 0 &&
	       path[tree_length] && path_within(path + tree_length, "/worktrees");
}

/* Paths are whole, so PATH_MAX bounds the depth. */
static void add_below(struct watched *watched, const char *tree, const char *path, json_t *visited)
{
	json_auto_t *entries = NULL;
	struct stat status;
	const char *name;
	json_t *type;

	if (member(visited, path) || is_checkouts(tree, strlen(tree), path))
		return;
	set_add(visited, path);
	if (lstat(path, &status) < 0) {
		set_add(errno == ENOENT || errno == ENOTDIR ? watched->absent : watched->closed,
			path);
		return;
	}
	bytes_put(watched->entries, path, json_null());
	if (S_ISLNK(status.st_mode)) {
		watched_add(watched, path);
	} else if (S_ISDIR(status.st_mode)) {
		AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);

		entries = directory_entries(directory);
		if (!entries)
			set_add(watched->closed, path);
	} else if (may_import(path)) {
		add_imports(watched, path, MAX_IMPORT_HOPS);
	}
	json_object_foreach (entries, name, type) {
		AUTO_FREE char *below = format("%s/%s", path, name);

		add_below(watched, tree, below, visited);
	}
}

static void add_tree(struct watched *watched, const char *path, json_t *visited)
{
	AUTO_FREE char *end = watched_resolve(watched, path);
	const char *bound;
	json_t *unused;

	if (!end)
		return;
	add_ignoring_case(watched->trees, end);
	if (may_import(path))
		add_imports(watched, path, MAX_IMPORT_HOPS);
	if (watched_may_read(watched, end))
		add_below(watched, end, end, visited);
	json_object_foreach (watched->bounds, bound, unused)
		if (path_within(bound, end))
			add_below(watched, bound, bound, visited);
	if (strcmp(path, end) != 0 && member(watched->entries, path))
		bytes_put(watched->entries, path, json_string_nocheck(end));
}

char *watched_base(const char *name)
{
	size_t length = pattern_base_length(name);

	return format("%.*s", length ? (int)length : 1, name);
}

struct watched *watched_find(json_t *names, const json_t *roots)
{
	struct watched *watched = allocate(1, sizeof(*watched));
	json_auto_t *visited = json_object();
	const char *name;
	json_t *item;

	*watched = (struct watched){
		.entries = json_object(),
		.absent = json_object(),
		.closed = json_object(),
		.git_directories = json_object(),
		.bounds = json_object(),
		.patterns = json_array(),
		.pending = json_array(),
		.imported = json_object(),
		.trees = json_object(),
		.singles = json_object(),
		.ways = json_object(),
		.plain = json_object(),
	};
	FOR_EACH (item, roots)
		set_add(watched->bounds, json_string_value(item));
	json_object_foreach (names, name, item) {
		AUTO_FREE char *base = watched_base(name);

		if (!watched_may_read(watched, base))
			set_add(watched->bounds, base);
		if (strcmp(base, name) == 0)
			watched_add(watched, name);
	}
	watched_search(watched, names);
	/* The array grows as links are found. */
	FOR_EACH (item, watched->pending)
		add_tree(watched, json_string_value(item), visited);
	return watched;
}

void watched_free(struct watched *watched)
{
	json_t *const members[] = {
		watched->entries, watched->absent,   watched->closed,  watched->git_directories,
		watched->bounds,  watched->patterns, watched->pending, watched->imported,
		watched->trees,	  watched->singles,  watched->ways,    watched->plain,
	};

	for (size_t i = 0; i < ARRAY_LEN(members); i++)
		json_decref(members[i]);
	free(watched);
}

/* Whether the first `length` bytes of `path` are watched with all that is below them. */
static bool is_tree(const struct watched *watched, const char *path, size_t length)
{
	AUTO_FREE char *above = format("%.*s", (int)length, path), *lower = lower_case(above);
	json_t *pattern;

	FOR_EACH (pattern, watched->patterns) {
		const char *whole = text(pattern, "whole"), *last = basename(whole);

		if ((is_pattern(last) || strcmp(last, basename(above)) == 0) &&
		    pattern_matches(whole, above))
			return true;
	}
	return member(watched->trees, lower);
}

bool watched_covers(const struct watched *watched, const char *path)
{
	AUTO_FREE char *lower = lower_case(path);

	if (member(watched->singles, lower) || member(watched->trees, "/"))
		return true;
	for (size_t end = strlen(path); end > 0; end--)
		if ((!path[end] || path[end] == '/') && is_tree(watched, path, end) &&
		    !is_checkouts(path, end, path))
			return true;
	return false;
}

bool watched_leads_through(const struct watched *watched, const char *path)
{
	AUTO_FREE char *lower = lower_case(path);
	json_t *pattern;

	FOR_EACH (pattern, watched->patterns)
		if (*text(pattern, "tail") && pattern_covers(text(pattern, "head"), path) &&
		    pattern_leads_below(text(pattern, "whole"), path))
			return true;
	return member(watched->ways, lower);
}
