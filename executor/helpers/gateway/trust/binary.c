/*
 * A reply to snugx holds only text, so the gateway writes a binary file itself, while init waits
 * for that reply. The file goes in the top directory: init may be making any other at that moment.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "executor/helpers/gateway/trust/trust.h"

/* Nothing may ever be created in the host's. */
static bool is_new_root(int fd)
{
	struct stat hosts, found;
	struct statfs kind;

	return stat("/", &hosts) == 0 && fstat(fd, &found) == 0 && fstatfs(fd, &kind) == 0 &&
	       kind.f_type == TMPFS_MAGIC && found.st_dev != hosts.st_dev;
}

bool give_binary_file(const struct service *service, const char *at, struct reader content)
{
	/* The new root lies on top of init's old one, and ".." steps onto what is mounted there. */
	AUTO_FREE char *path = format("/proc/%d/root/..", service->pid);
	AUTO_CLOSE int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int file = -1;

	if (root < 0)
		return false;
	if (!is_new_root(root)) {
		errno = EXDEV;
		return false;
	}
	file = openat(root, at + 1, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	return file >= 0 && fchmod(file, 0444) == 0 && write_all(file, content.next, content.left);
}
