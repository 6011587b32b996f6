/*
 * A sandbox can leave a mode that shuts the owner out. Such an entry is lent the bits that a step
 * needs. That is written down first, so that the next holder of the lock can restore the mode:
 *
 *	SIDE INODE MODE LENT PATH	an entry was given the mode LENT
 *	t PATH				a temporary file that version 0.1.0 left in the host's
 *directory
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

static bool lend(struct stage *stage, enum side side, int parent, const char *path, mode_t needed)
{
	AUTO_FREE char *record = NULL;
	struct stat status;

	if (fstatat(parent, basename(path), &status, AT_SYMLINK_NOFOLLOW) < 0)
		return false;
	if ((status.st_mode & needed) == needed || status.st_uid != geteuid() || stage->confined ||
	    S_ISDIR(status.st_mode) != ((needed & S_IXUSR) != 0) ||
	    (!stage->locked && !stage_lock(stage)))
		return true;
	record = format("%d %ju %u %u %s", side, (uintmax_t)status.st_ino, status.st_mode,
			status.st_mode | needed, path);
	stage->has_lent = true;
	return record_append(stage->journal, record) &&
	       fchmodat(parent, basename(path), (status.st_mode | needed) & 07777,
			AT_SYMLINK_NOFOLLOW) == 0;
}

int stage_open_path(struct stage *stage, enum side side, int parent, const char *path,
		    mode_t needed)
{
	if (needed && !lend(stage, side, parent, path, needed))
		return -1;
	return needed & S_IXUSR ? openat(parent, basename(path), DIRECTORY_FLAGS)
				: open_regular(parent, basename(path));
}

int stage_open_entry(struct stage *stage, enum side side, int parent, const struct change *change,
		     mode_t needed)
{
	return stage_open_path(stage, side, parent, change->path, needed);
}

int stage_open_parent(struct stage *stage, enum side side, const char *path, mode_t needed)
{
	AUTO_FREE char *part = format("%s", path);
	int top = side == STORE ? stage->directory : stage->top[side];
	int directory = top < 0 ? -1 : fcntl(top, F_DUPFD_CLOEXEC, 0);

	if (top < 0)
		errno = ENOENT;
	for (char *slash = part; directory >= 0 && (slash = strchr(slash, '/')); *slash++ = '/') {
		AUTO_CLOSE int above = directory;
		mode_t bits = S_IRUSR | S_IXUSR | (strchr(slash + 1, '/') ? 0 : needed);

		*slash = '\0';
		directory = stage_open_path(stage, side, above, part, bits);
	}
	return directory;
}

/* Lends nothing, and needs no open top. Leaves `path` at its last component. */
static int reopen_parent(const struct stage *stage, enum side side, char **path)
{
	const char *const tops[] = { [HOST] = stage->root, [UPPER] = "upper", [STORE] = "." };
	int directory = tops[side] ? openat(stage->directory, tops[side], DIRECTORY_FLAGS) : -1;

	while (directory >= 0 && strchr(*path, '/')) {
		AUTO_CLOSE int above = directory;

		directory = openat(above, strsep(path, "/"), DIRECTORY_FLAGS | O_PATH);
	}
	return directory;
}

/* What is gone, or is no longer as it was left, needs no undoing. */
static void undo(const struct stage *stage, char *record)
{
	enum { SIDE, INODE, MODE, LENT, FIELDS };
	unsigned long long field[FIELDS];
	AUTO_CLOSE int parent = -1;
	struct stat status;

	if (strncmp(record, "t ", 2) == 0) {
		record += 2;
		parent = reopen_parent(stage, HOST, &record);
		unlinkat(parent, record, 0);
		return;
	}
	for (size_t i = 0; i < FIELDS; i++) {
		field[i] = strtoull(record, &record, 10);
		if (*record++ != ' ' || field[SIDE] > STORE)
			return;
	}
	parent = reopen_parent(stage, (enum side)field[SIDE], &record);
	if (fstatat(parent, record, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    status.st_ino == field[INODE] && status.st_mode == field[LENT] &&
	    fchmodat(parent, record, field[MODE] & 07777, AT_SYMLINK_NOFOLLOW) < 0)
		warning("cannot give %s its mode %llo back: %m", record, field[MODE] & 07777);
}

void journal_undo(struct stage *stage)
{
	AUTO_FREE char *bytes = NULL;
	size_t length = 0;
	int cause = errno;

	if (!stage->has_lent)
		return;
	if (lseek(stage->journal, 0, SEEK_SET) < 0 ||
	    !(bytes = read_all(stage->journal, SIZE_MAX, &length)))
		die("cannot read %s/journal: %m; check that disk", stage->store);
	for (char *end = memrchr(bytes, '\0', length); end;) {
		end = memrchr(bytes, '\0', (size_t)(end - bytes));
		undo(stage, end ? end + 1 : bytes);
	}
	if (length && ftruncate(stage->journal, 0) < 0)
		die("cannot write %s/journal: %m; check that disk", stage->store);
	stage->has_lent = false;
	errno = cause;
}
