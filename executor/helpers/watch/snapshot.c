/* No file is read: a write moves its ctime, which no sandbox can set. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/watch/watch.h"
#include "executor/lib/util/entries.h"

static char *stamp_of(const struct stat *s)
{
	return format("%ju %o %jd.%ld", (uintmax_t)s->st_ino, s->st_mode,
		      (intmax_t)s->st_ctim.tv_sec, s->st_ctim.tv_nsec);
}

/* A hook is often a link to a script elsewhere in the project. */
static void add_leaf(json_t *snapshot, const char *path, const struct stat *own,
		     const struct timespec *since)
{
	struct stat end;
	bool leads = S_ISLNK(own->st_mode) && stat(path, &end) == 0 && !S_ISDIR(end.st_mode);
	AUTO_FREE char *first = stamp_of(own), *second = leads ? stamp_of(&end) : NULL;

	if (!since || is_later(own->st_ctim, *since) || (leads && is_later(end.st_ctim, *since)))
		bytes_put(snapshot, path, json_sprintf("%s %s", first, second ? second : ""));
}

/* Paths are whole, so PATH_MAX bounds the depth. */
static void add(json_t *snapshot, const char *path, const struct timespec *since)
{
	json_auto_t *entries = NULL;
	struct stat status;
	const char *name;
	json_t *type;

	if (lstat(path, &status) < 0) {
		if (errno != ENOENT && errno != ENOTDIR && !since)
			bytes_put(snapshot, path, json_string("unreadable"));
		return;
	}
	if (S_ISDIR(status.st_mode)) {
		AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);

		entries = directory_entries(directory);
	}
	if (!entries)
		add_leaf(snapshot, path, &status, since);
	else if (!since)
		bytes_put(snapshot, path, json_sprintf("directory %o", status.st_mode));
	json_object_foreach (entries, name, type) {
		AUTO_FREE char *below = format("%s/%s", path, name);

		add(snapshot, below, since);
	}
}

json_t *snapshot_take(const char *path, const struct timespec *since)
{
	json_t *snapshot = json_object();

	add(snapshot, path, since);
	return snapshot;
}
