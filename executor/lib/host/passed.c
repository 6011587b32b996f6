#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/host/passed.h"
#include "executor/lib/host/trees.h"

/* Returns the descriptor's flags. */
static int examine(int fd, struct stat *status)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || fstat(fd, status) < 0)
		die("descriptor %d is not open; open it, or leave it out", fd);
	return flags;
}

void passed_check(int fd)
{
	struct stat status;
	int flags = examine(fd, &status);

	if (S_ISDIR(status.st_mode) || flags & O_PATH)
		die("descriptor %d is a directory or a bare path, through which the sandbox could "
		    "reach the host; grant it in a profile instead",
		    fd);
}

/* Through /proc/self/fd a file can be opened anew, and its owner can change its mode. */
bool passed_gives_too_much(int fd)
{
	AUTO_FREE char *self = format("/proc/self/fd/%d", fd);
	struct stat status;
	int flags = examine(fd, &status);
	bool memory_device = S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR;
	bool input = (flags & O_ACCMODE) == O_RDONLY && status.st_nlink > 0 &&
		     (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));

	if (input && (access(self, W_OK) == 0 || (errno != EACCES && errno != EROFS)))
		return true;
	return (input || memory_device) && status.st_uid == geteuid();
}

void passed_reopen(int fd)
{
	AUTO_FREE char *self = format("/proc/self/fd/%d", fd), *path = realpath(self, NULL);
	AUTO_CLOSE int file = path ? open_without_links(AT_FDCWD, path, 0) : -1;
	AUTO_CLOSE int tree = -1, copy = -1;
	struct stat status, found;
	int flags = examine(fd, &status);

	if (file >= 0 && !S_ISBLK(status.st_mode) && fstat(file, &found) == 0 &&
	    found.st_dev == status.st_dev && found.st_ino == status.st_ino) {
		tree = clone_tree(file, MOUNT_ATTR_RDONLY, path);
		copy = open(format("/proc/self/fd/%d", tree), (flags & O_ACCMODE) | O_CLOEXEC);
	}
	if (copy < 0 || lseek(copy, lseek(fd, 0, SEEK_CUR), SEEK_SET) < 0 || dup2(copy, fd) < 0)
		die("cannot protect the file on descriptor %d from being changed; pass it through a "
		    "pipe, as in `cat FILE | snug`",
		    fd);
}
