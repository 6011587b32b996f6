/* A file system in memory that has run full. */
#include <stdint.h>
#include <sys/statvfs.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/util/json.h"

/* A program that fails to write often takes its last file away, so nearly full counts then. */
static bool is_full(const struct aftermath *a, const struct statvfs *space)
{
	return space->f_blocks > 0 && space->f_bavail <= (a->failed ? space->f_blocks / 10 : 0);
}

static void check(const struct aftermath *a, const char *at, json_int_t size)
{
	struct stat status;
	struct statvfs space;
	AUTO_CLOSE int fd = view_open(a, at, &status);
	AUTO_FREE char *shown = shown_path(a, at);

	/* An overlay of another size has its changes on disk. */
	if (fd >= 0 && fstatvfs(fd, &space) == 0 && is_full(a, &space) &&
	    (uintmax_t)space.f_blocks * space.f_frsize < (uintmax_t)size + space.f_frsize)
		warning("%s ran out of space: the sandbox keeps it in memory; raise tmpfs_size in "
			"config.toml, or have the command write into the project",
			shown);
}

void hint_at_space(const struct aftermath *a)
{
	const char *at;
	json_t *entry;

	json_object_foreach (a->mounts, at, entry)
		if (text_is(entry, "kind", "tmpfs") || text_is(entry, "kind", "overlay"))
			check(a, at, number(entry, "size"));
}
