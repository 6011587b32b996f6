/* Files that were written beside the project or into the home, and that end with the run. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MOST_NAMED 5
#define MOST_VISITED 100000
#define DEEPEST 64

struct search {
	const struct aftermath *a;
	const char *target;
	char *go_modules;
	struct buffer names;
	size_t count, visited;
};

static bool is_cache(const struct search *s, const char *path, const char *name)
{
	return strcasestr(name, "cache") || strcmp(path, s->go_modules) == 0;
}

static bool is_passed_over(const struct search *s, const char *path, const char *name,
			   const struct stat *status)
{
	const json_t *mount = member(s->a->mounts, path);

	if (!is_in_memory(s->a, status) || mount)
		return true;
	if (path_within(s->target, path))
		return false;
	return name[0] == '.' || (S_ISDIR(status->st_mode) && is_cache(s, path, name));
}

/* Such a directory was there from the start, so what it holds is named and not the whole. */
static bool leads_to_mount(const struct search *s, const char *path)
{
	const char *at;
	json_t *unused;

	json_object_foreach (s->a->mounts, at, unused)
		if (path_within(at, path))
			return true;
	return false;
}

static void note(struct search *s, const char *path, const struct stat *status)
{
	AUTO_FREE char *shown = shown_path(s->a, path);

	if (s->count++ < MOST_NAMED)
		buffer_format(&s->names, "%s%.200s%s", s->count > 1 ? ", " : "", shown,
			      S_ISDIR(status->st_mode) ? "/" : "");
}

/* Returns whether the directory holds a lost file. Unless it is `naming`, it stops at the first. */
static bool search(struct search *s, int parent, const char *name, const char *path, bool naming,
		   size_t depth)
{
	AUTO_CLOSE int directory = depth < DEEPEST ? openat(parent, name, DIRECTORY_FLAGS) : -1;
	json_auto_t *entries = directory < 0 ? NULL : directory_entries(directory);
	/* A container's user may have closed it, as a database does. */
	bool found = !entries && depth < DEEPEST && errno == EACCES;
	AUTO_FREE const char **names = sorted_keys(entries);

	for (const char **each = names; *each && (naming || !found) && s->visited++ < MOST_VISITED;
	     each++) {
		AUTO_FREE char *below = format("%s/%s", path, *each);
		struct stat status;

		if (fstatat(directory, *each, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
		    is_passed_over(s, below, *each, &status))
			continue;
		if (naming && S_ISDIR(status.st_mode) && leads_to_mount(s, below)) {
			search(s, directory, *each, below, true, depth + 1);
		} else if (S_ISREG(status.st_mode) ||
			   (S_ISDIR(status.st_mode) &&
			    search(s, directory, *each, below, false, depth + 1))) {
			found = true;
			if (naming)
				note(s, below, &status);
		}
	}
	return found;
}

/* Returns -1 unless the directory is in memory. */
static int open_to_search(const struct aftermath *a, const char *path)
{
	struct stat status;
	int fd = view_open(a, path, &status);
	AUTO_FREE char *by_number = format("/proc/self/fd/%d", fd);

	if (fd >= 0 && is_in_memory(a, &status))
		confine_allow_reading(by_number);
	else
		close_fd(&fd);
	return fd;
}

void name_lost_files(const struct aftermath *a)
{
	const char *home = variable(a->service.variables, "home");
	struct search s = {
		a, variable(a->service.variables, "target"), format("%s/go/pkg", home), { 0 }, 0, 0
	};
	char *beside = format("%.*s", (int)(strrchr(s.target, '/') - s.target), s.target);
	int in_home = open_to_search(a, home);
	/* What lies beside /tmp/project is meant to be temporary. */
	int in_parent = path_within(beside, home) || member(a->mounts, beside)
				? -1
				: open_to_search(a, beside);

	confine(CONFINE_READ);
	search(&s, in_home, ".", home, true, 0);
	search(&s, in_parent, ".", beside, true, 0);
	if (s.count > MOST_NAMED)
		buffer_format(&s.names, " and %zu more", s.count - MOST_NAMED);
	if (s.count > 0)
		warning("written outside the project, and now gone: %s; to keep such files, write them "
			"into the project, or grant their directory with `rw`",
			buffer_text(&s.names));
}
