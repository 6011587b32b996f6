/*
 * Steps that must not outlast this process are written down before they are taken, so that the
 * next holder of the lock can undo them:
 *
 *	SIDE INODE MODE LENT PATH	an entry was given the mode LENT, so that it could be used
 *	t PATH				a temporary file in the host's directory
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

/* Half a record would run into the next one. */
static bool add(struct stage *stage, const char *record)
{
	off_t end = lseek(stage->journal, 0, SEEK_END);
	int cause;

	if (write_all(stage->journal, record, strlen(record) + 1))
		return true;
	cause = errno;
	if (ftruncate(stage->journal, end) < 0)
		die("cannot write %s/journal: %m; check that disk", stage->store);
	errno = cause;
	return false;
}

static bool lend(struct stage *stage, enum side side, int parent, const struct change *change,
		 mode_t needed)
{
	AUTO_FREE char *record = NULL;
	struct stat status;

	if (fstatat(parent, change->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return false;
	if ((status.st_mode & needed) == needed || status.st_uid != geteuid() || stage->confined ||
	    (!stage->locked && !stage_lock(stage)))
		return true;
	record = format("%d %ju %u %u %s", side, (uintmax_t)status.st_ino, status.st_mode,
			status.st_mode | needed, change->path);
	return add(stage, record) &&
	       fchmodat(parent, change->name, (status.st_mode | needed) & 07777,
			AT_SYMLINK_NOFOLLOW) == 0;
}

int stage_open_entry(struct stage *stage, enum side side, int parent, const struct change *change,
		     mode_t needed)
{
	if (needed && !lend(stage, side, parent, change, needed))
		return -1;
	return needed & S_IXUSR ? openat(parent, change->name, DIRECTORY_FLAGS)
				: open_regular(parent, change->name);
}

bool journal_add_temporary(struct stage *stage, const char *directory, const char *name)
{
	AUTO_FREE char *record = format("t %s%s%s", directory, *directory ? "/" : "", name);

	return add(stage, record);
}

/* Leaves `path` at its last component. */
static int open_parent(const struct stage *stage, enum side side, char **path)
{
	AUTO_FREE char *upper = format("%s/upper", stage->store);
	int directory = open(side == UPPER ? upper : stage->root, DIRECTORY_FLAGS);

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
		parent = open_parent(stage, HOST, &record);
		unlinkat(parent, record, 0);
		return;
	}
	for (size_t i = 0; i < FIELDS; i++) {
		field[i] = strtoull(record, &record, 10);
		if (*record++ != ' ')
			return;
	}
	parent = open_parent(stage, field[SIDE] == UPPER ? UPPER : HOST, &record);
	if (fstatat(parent, record, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    status.st_ino == field[INODE] && status.st_mode == field[LENT] &&
	    fchmodat(parent, record, field[MODE] & 07777, AT_SYMLINK_NOFOLLOW) < 0)
		warning("cannot give %s its mode %llo back: %m", record, field[MODE] & 07777);
}

void journal_undo(struct stage *stage)
{
	AUTO_FREE char *bytes = NULL;
	size_t length = 0;

	if (!stage->locked)
		return;
	if (lseek(stage->journal, 0, SEEK_SET) < 0 ||
	    !(bytes = read_all(stage->journal, SIZE_MAX, &length)))
		die("cannot read %s/journal: %m; check that disk", stage->store);
	for (char *end = memrchr(bytes, '\0', length); end && stage->root;) {
		end = memrchr(bytes, '\0', (size_t)(end - bytes));
		undo(stage, end ? end + 1 : bytes);
	}
	if (length && ftruncate(stage->journal, 0) < 0)
		die("cannot write %s/journal: %m; check that disk", stage->store);
}
