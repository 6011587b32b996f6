/* Reading and removing one entry of an open directory. No function here follows a link. */
#ifndef SNUG_CONTENT_H
#define SNUG_CONTENT_H

#include <signal.h>
#include <sys/stat.h>

#include "executor/lib/util/util.h"

enum { CONTENT_BLOCK_BYTES = 65536 };

struct bytes {
	const char *data;
	size_t length;
};

/* What one side has at a path. `mode` is 0 for nothing. */
struct version {
	mode_t mode;
	ino_t inode;
	off_t size;
	struct timespec modified, changed;
	nlink_t links;
};

/* Set by a signal once stop_on_signals was called. Long work then fails early, with EINTR. */
extern volatile sig_atomic_t stop_requested;
/* Catches TERM, INT, HUP and QUIT from now on, unless the caller ignores them. */
void stop_on_signals(void);

/* False sets errno. An absent path is no failure, and neither is a parent of -1. */
bool version_read(int parent, const char *name, struct version *version);
/* Whether nothing was done to an entry between two reads. A directory's entries do not count. */
bool version_is_untouched(const struct version *before, const struct version *after);
/* The target of a link, or NULL. */
char *link_read(int parent, const char *name);
/* A link's target, or a file's content up to `limit`, for the caller to free. False sets errno. */
bool content_read(int parent, const char *name, mode_t mode, size_t limit, struct bytes *content);
/* The start of the first block at or after `at` that is not all a hole; `size` if there is none. */
off_t content_next_block(int fd, off_t at, off_t size);
/* Whether two files of this size hold the same bytes. Holes that both have are not read. */
bool content_is_same(int one, int other, off_t size);
/* Holes stay holes, so that a sparse file costs the host no more than it cost the sandbox. */
bool file_copy_content(int from, int to, off_t size);
bool is_mount_root(int directory);
/* Removes an entry and all below it, at any depth and whatever its modes. False sets errno. */
bool tree_remove(int parent, const char *name);

bool bytes_are_same(struct bytes one, struct bytes other);
void bytes_free(struct bytes *bytes);
#define AUTO_BYTES __attribute__((cleanup(bytes_free)))

static inline bool is_same_time(struct timespec one, struct timespec other)
{
	return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

static inline bool is_same_type(mode_t one, mode_t other)
{
	return (one & S_IFMT) == (other & S_IFMT);
}

#endif
