/* Many programs save by writing a new file and renaming it. No rename can replace a mount point. */
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/*
 * A tmpfs numbers its files from 1, and uses no number twice. The clock is too coarse to tell the
 * first moments of a command from the making of its view, and this count is exact.
 */
static bool has_lost_a_file(int directory)
{
	AUTO_CLOSE int next = openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	struct statvfs space;
	struct stat status;

	return next >= 0 && fstat(next, &status) == 0 && fstatvfs(next, &space) == 0 &&
	       status.st_ino > space.f_files - space.f_ffree;
}

static void check(const struct aftermath *a, const char *at, struct timespec start)
{
	AUTO_FREE char *above = format("%.*s", (int)(strrchr(at, '/') - at), at);
	AUTO_FREE char *shown = shown_path(a, at);
	struct stat file, directory;
	AUTO_CLOSE int granted = view_open(a, at, &file), parent = view_open(a, above, &directory);

	if (granted < 0 || parent < 0 || !S_ISREG(file.st_mode) || is_later(file.st_mtim, start))
		return;
	if (is_in_memory(a, &directory) && !is_later(start, directory.st_mtim) &&
	    has_lost_a_file(parent))
		warning("%s is granted as a single file, so it can be written in place, but not replaced "
			"by a rename (\"Device or resource busy\"); if that failed, grant its directory "
			"with `rw`",
			shown);
}

void hint_at_saving(const struct aftermath *a)
{
	struct stat last_made;
	AUTO_CLOSE int plan = view_open(a, "/snug/plan.json", &last_made);
	const char *at;
	json_t *entry;

	json_object_foreach (a->mounts, at, entry)
		if (plan >= 0 && text_is(entry, "kind", "rw"))
			check(a, at, last_made.st_mtim);
}
