#include "executor/lib/store/content.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "executor/lib/util/entries.h"

volatile sig_atomic_t stop_requested;

static void request_stop(int number)
{
	stop_requested = number;
}

/* Ignoring a signal drops one that is pending, which was meant for the sandbox's command. */
void stop_on_signals(void)
{
	static const int numbers[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
		if (signal(numbers[i], SIG_IGN) != SIG_IGN) {
			signal(numbers[i], request_stop);
			sigaddset(&caught, numbers[i]);
		}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

bool version_read(int parent, const char *name, struct version *version)
{
	struct stat s;

	*version = (struct version){ 0 };
	if (parent < 0)
		return true;
	if (fstatat(parent, name, &s, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT;
	/* A whiteout stands for nothing. */
	if (!S_ISCHR(s.st_mode) || s.st_rdev != 0)
		*version = (struct version){ s.st_mode, s.st_ino,  s.st_size,
					     s.st_mtim, s.st_ctim, s.st_nlink };
	return true;
}

/* A file's ctime also moves with its other names. */
bool version_is_untouched(const struct version *before, const struct version *after)
{
	if (before->mode != after->mode || before->inode != after->inode)
		return false;
	return S_ISDIR(before->mode) ||
	       (before->size == after->size && is_same_time(before->modified, after->modified) &&
		(before->links > 1 || is_same_time(before->changed, after->changed)));
}

char *link_read(int parent, const char *name)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(parent, name, target, sizeof(target));

	return length < 0 ? NULL : format("%.*s", (int)length, target);
}

bool content_read(int parent, const char *name, mode_t mode, size_t limit, struct bytes *content)
{
	AUTO_CLOSE int fd = S_ISLNK(mode) ? -1 : open_regular(parent, name);

	*content = (struct bytes){ 0 };
	if (fd >= 0)
		content->data = read_all(fd, limit, &content->length);
	else if (S_ISLNK(mode) && (content->data = link_read(parent, name)))
		content->length = strlen(content->data);
	return content->data;
}

off_t content_next_block(int fd, off_t at, off_t size)
{
	off_t data = at < size ? lseek(fd, at, SEEK_DATA) : size;

	if (data < 0)
		return errno == ENXIO ? size : at;
	return data < size ? data - data % CONTENT_BLOCK_BYTES : size;
}

bool content_is_same(int one, int other, off_t size)
{
	static char blocks[2][CONTENT_BLOCK_BYTES];

	for (off_t at = 0; one >= 0 && other >= 0 && !stop_requested; at += CONTENT_BLOCK_BYTES) {
		off_t in_one = content_next_block(one, at, size);
		off_t in_other = content_next_block(other, at, size);
		ssize_t got;

		at = in_one < in_other ? in_one : in_other;
		if (at >= size)
			return true;
		got = pread(one, blocks[0], CONTENT_BLOCK_BYTES, at);
		if (got <= 0 || pread(other, blocks[1], CONTENT_BLOCK_BYTES, at) != got ||
		    memcmp(blocks[0], blocks[1], (size_t)got) != 0)
			return false;
	}
	return false;
}

bool file_copy_content(int from, int to, off_t size)
{
	for (off_t at = 0, end; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
		end = lseek(from, at, SEEK_HOLE);
		if (end < 0 || lseek(to, at, SEEK_SET) < 0)
			return false;
		while (at < end)
			if (sendfile(to, from, &at, (size_t)(end - at)) <= 0)
				return false;
	}
	return errno == ENXIO && ftruncate(to, size) == 0;
}

bool is_mount_root(int directory)
{
	struct statx status;

	return statx(directory, "", AT_EMPTY_PATH, 0, &status) == 0 &&
	       status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/* True if the entry is gone. If not, ENOTEMPTY says that it is a directory, now open to its owner.
 */
static bool remove_unless_full(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return true;
	if (errno != EISDIR)
		return false;
	if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
		return true;
	if (errno == ENOTEMPTY && fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) == 0)
		errno = ENOTEMPTY;
	return false;
}

static bool move_to_free_name(int parent, const char *name, int top)
{
	static unsigned long count;

	for (;;) {
		AUTO_FREE char *free_name = format("%lu", count++);

		if (renameat(parent, name, top, free_name) == 0)
			return true;
		if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR)
			return false;
	}
}

/* The directories in this one move up into `top`, so no depth is too great. */
static bool empty_into(int top, const char *name)
{
	AUTO_CLOSE int directory = openat(top, name, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	const char *entry;
	json_t *type;

	json_object_foreach (entries, entry, type)
		if (!remove_unless_full(directory, entry) &&
		    (errno != ENOTEMPTY || !move_to_free_name(directory, entry, top)))
			return false;
	return entries;
}

bool tree_remove(int parent, const char *name)
{
	while (!remove_unless_full(parent, name)) {
		AUTO_CLOSE int top =
			errno == ENOTEMPTY ? openat(parent, name, DIRECTORY_FLAGS) : -1;
		json_auto_t *entries = directory_entries(top);
		const char *entry;
		json_t *type;

		if (!json_object_size(entries))
			return false;
		json_object_foreach (entries, entry, type)
			if (!remove_unless_full(top, entry) &&
			    (errno != ENOTEMPTY || !empty_into(top, entry)))
				return false;
	}
	return true;
}

bool bytes_are_same(struct bytes one, struct bytes other)
{
	return one.length == other.length &&
	       (!one.length || memcmp(one.data, other.data, one.length) == 0);
}

void bytes_free(struct bytes *bytes)
{
	int cause = errno;

	free((char *)bytes->data);
	*bytes = (struct bytes){ 0 };
	errno = cause;
}
