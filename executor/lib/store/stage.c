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

#include "executor/lib/host/watched.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

/* The helper of a run that was just killed may need a moment to let go. */
enum { LOCK_TRIES = 50, LOCK_PAUSE_MICROSECONDS = 10000 };

static int open_appended(const struct stage *stage, const char *name)
{
	int fd = openat(stage->directory, name, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (fd < 0)
		die("cannot keep changes in %s: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
	return fd;
}

void stage_open(struct stage *stage, const char *store)
{
	*stage = (struct stage){ .store = format("%s", store), .top = { -1, -1 } };
	stage->directory = make_directories(store) ? open(store, DIRECTORY_FLAGS) : -1;
	if (stage->directory < 0)
		die("cannot keep changes in %s: %m; make room there, or set XDG_DATA_HOME", store);
	stage->ledger = open_appended(stage, "ledger");
	stage->copies = open_appended(stage, "copies");
	stage->journal = open_appended(stage, "journal");
	ledger_read(stage);
}

void stage_close(struct stage *stage)
{
	int *const descriptors[] = { &stage->directory, &stage->ledger,	   &stage->copies,
				     &stage->journal,	&stage->top[HOST], &stage->top[UPPER] };

	for (size_t i = 0; i < ARRAY_LEN(descriptors); i++)
		close_fd(descriptors[i]);
	free((char *)stage->store);
	free((char *)stage->root);
	if (stage->found)
		watched_free(stage->found);
	json_decref(stage->watched);
	json_decref(stage->bases);
	json_decref(stage->touched);
}

static bool try_lock(const struct stage *stage, int fd)
{
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return true;
	if (errno != EWOULDBLOCK)
		die("cannot lock %s: %m; set XDG_DATA_HOME to a local disk", stage->store);
	return false;
}

/* snugx locks the upper layer for as long as a sandbox has it, even if the helper was killed. */
static bool is_mounted(const struct stage *stage)
{
	AUTO_CLOSE int upper = openat(stage->directory, "upper", DIRECTORY_FLAGS);

	return upper >= 0 && !try_lock(stage, upper);
}

bool stage_lock(struct stage *stage)
{
	for (int tries = 1; !try_lock(stage, stage->ledger) || is_mounted(stage); tries++) {
		flock(stage->ledger, LOCK_UN);
		if (tries == LOCK_TRIES)
			return false;
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	stage->locked = stage->has_lent = true;
	/* Whoever had the lock may have cleared the stage. */
	close_fd(&stage->copies);
	stage->copies = open_appended(stage, "copies");
	ledger_read(stage);
	journal_undo(stage);
	return true;
}

/* The top directory's own mode is never staged. */
static mode_t open_host_top(struct stage *stage)
{
	struct open_how how = { .flags = DIRECTORY_FLAGS, .resolve = RESOLVE_NO_SYMLINKS };
	struct stat host;

	stage->top[HOST] = (int)syscall(SYS_openat2, AT_FDCWD, stage->root, &how, sizeof(how));
	if (stage->top[HOST] < 0 || fstat(stage->top[HOST], &host) < 0)
		die("cannot open the staged directory %s: %s; restore it, or run `snugc changes "
		    "discard`",
		    stage->root, errno == ELOOP ? "the way to it has a link" : format("%m"));
	return (host.st_mode & 0777) | S_IRWXU;
}

/* Without the lock, it may still be a container's user's. A scan then says what it cannot read. */
static int open_upper_top(const struct stage *stage, mode_t mode)
{
	if (mkdirat(stage->directory, "upper", 0700) < 0 && errno != EEXIST)
		return -1;
	if (fchmodat(stage->directory, "upper", mode, 0) == 0)
		return openat(stage->directory, "upper", DIRECTORY_FLAGS);
	if (errno == EPERM && !stage->locked)
		return openat(stage->directory, "upper", DIRECTORY_FLAGS | O_PATH);
	return -1;
}

void stage_open_tops(struct stage *stage)
{
	mode_t mode = S_IRWXU;

	close_fd(&stage->top[HOST]);
	close_fd(&stage->top[UPPER]);
	if (!stage->orphaned)
		mode = open_host_top(stage);
	stage->top[UPPER] = open_upper_top(stage, mode);
	if (stage->top[UPPER] < 0)
		die("cannot open %s/upper: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
}

bool stage_is_empty(const struct stage *stage)
{
	AUTO_CLOSE int upper = openat(stage->directory, "upper", DIRECTORY_FLAGS);
	json_auto_t *entries = NULL;

	if (upper < 0)
		return errno == ENOENT;
	entries = directory_entries(upper);
	return entries && json_object_size(entries) == 0;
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
	return (mkdirat(stage->directory, "trash", 0700) == 0 || errno == EEXIST) &&
	       ((status.st_mode & S_IRWXU) == S_IRWXU ||
		fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) == 0) &&
	       renameat(parent, name, stage->directory, destination) == 0;
}

void stage_empty_trash(struct stage *stage)
{
	if (!tree_remove_all(stage->directory, "trash"))
		warning("cannot remove %s/trash: %m; remove it yourself", stage->store);
}

/* The copies are unlinked and not cut short, because an undo record may share that file. */
void stage_clear(struct stage *stage)
{
	static const char *const parts[] = { "upper", "work", GIT_BASES };
	bool cleared = true;

	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		cleared = cleared && stage_throw_away(stage, stage->directory, parts[i]);
	if (!cleared || ftruncate(stage->ledger, 0) < 0 ||
	    !stage_throw_away(stage, stage->directory, "copies"))
		die("cannot clear %s: %m; remove it yourself", stage->store);
	close_fd(&stage->top[UPPER]);
	close_fd(&stage->copies);
	stage->copies = open_appended(stage, "copies");
	ledger_read(stage);
	stage_empty_trash(stage);
}
