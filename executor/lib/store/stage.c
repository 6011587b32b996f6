/* A stage's directory: its lock, its files and their removal. */
#include "executor/lib/store/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/util/entries.h"

/* The helper of a run that was just killed may need a moment to let go. */
enum { LOCK_TRIES = 30, LOCK_PAUSE_MICROSECONDS = 10000 };

static int open_records(const struct stage *stage, const char *name)
{
	return openat(stage->directory, name, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void stage_open(struct stage *stage, const char *store)
{
	*stage = (struct stage){ .store = store, .directory = -1, .top = { -1, -1 } };
	if (make_directories(store))
		stage->directory = open(store, DIRECTORY_FLAGS);
	if (stage->directory < 0 || (stage->ledger = open_records(stage, "ledger")) < 0 ||
	    (stage->journal = open_records(stage, "journal")) < 0 ||
	    (mkdirat(stage->directory, "trash", 0700) < 0 && errno != EEXIST))
		die("cannot keep changes in %s: %m; make room there, or set XDG_DATA_HOME", store);
	ledger_read(stage);
}

bool stage_lock(struct stage *stage)
{
	for (int tries = 1; flock(stage->ledger, LOCK_EX | LOCK_NB) < 0; tries++) {
		if (errno != EWOULDBLOCK)
			die("cannot lock %s: %m; set XDG_DATA_HOME to a local disk", stage->store);
		if (tries == LOCK_TRIES)
			return false;
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	stage->locked = true;
	ledger_read(stage);
	journal_undo(stage);
	return true;
}

void stage_open_tops(struct stage *stage)
{
	struct open_how how = { .flags = DIRECTORY_FLAGS, .resolve = RESOLVE_NO_SYMLINKS };
	struct stat host;

	close_fd(&stage->top[HOST]);
	close_fd(&stage->top[UPPER]);
	stage->top[HOST] = (int)syscall(SYS_openat2, AT_FDCWD, stage->root, &how, sizeof(how));
	if (stage->top[HOST] < 0 || fstat(stage->top[HOST], &host) < 0)
		die("cannot open the staged directory %s: %s; restore it, or run `snugc changes "
		    "discard`",
		    stage->root, errno == ELOOP ? "the way to it has a link" : format("%m"));
	/* The top directory's own mode is never staged. */
	if ((mkdirat(stage->directory, "upper", 0700) < 0 && errno != EEXIST) ||
	    fchmodat(stage->directory, "upper", (host.st_mode & 0777) | S_IRWXU, 0) < 0 ||
	    (stage->top[UPPER] = openat(stage->directory, "upper", DIRECTORY_FLAGS)) < 0)
		die("cannot open %s/upper: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
}

/* A directory must be writable to be moved. Its inode number is a name that nothing else has. */
bool stage_throw_away(struct stage *stage, int parent, const char *name)
{
	AUTO_FREE char *destination = NULL;
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT;
	if (!S_ISDIR(status.st_mode))
		return unlinkat(parent, name, 0) == 0;
	if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
		return true;
	destination = format("trash/%llu", (unsigned long long)status.st_ino);
	return ((status.st_mode & S_IRWXU) == S_IRWXU ||
		fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) == 0) &&
	       renameat(parent, name, stage->directory, destination) == 0;
}

static bool empty_directory(struct stage *stage, int parent, const char *name)
{
	AUTO_CLOSE int directory = openat(parent, name, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	const char *entry;
	json_t *type;

	json_object_foreach (entries, entry, type)
		if (!stage_throw_away(stage, directory, entry))
			return false;
	return entries;
}

/* Subdirectories move up into the trash, so no depth is too great. */
void stage_empty_trash(struct stage *stage)
{
	AUTO_CLOSE int trash = openat(stage->directory, "trash", DIRECTORY_FLAGS);

	for (size_t found = 1; found;) {
		json_auto_t *entries = directory_entries(trash);
		const char *name;
		json_t *type;

		json_object_foreach (entries, name, type)
			if (unlinkat(trash, name, 0) < 0 &&
			    (!empty_directory(stage, trash, name) ||
			     unlinkat(trash, name, AT_REMOVEDIR) < 0)) {
				warning("cannot empty %s/trash: %m; empty it yourself",
					stage->store);
				return;
			}
		found = json_object_size(entries);
	}
}

void stage_clear(struct stage *stage)
{
	if (!stage_throw_away(stage, stage->directory, "upper") ||
	    !stage_throw_away(stage, stage->directory, "work") || ftruncate(stage->ledger, 0) < 0)
		die("cannot clear %s: %m; remove it yourself", stage->store);
	ledger_read(stage);
	stage_empty_trash(stage);
}
