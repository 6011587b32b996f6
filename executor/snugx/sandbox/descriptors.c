/* Which of the caller's descriptors go in, and in what form. */
#include <linux/major.h>
#include <sys/sysmacros.h>

#include "executor/snugx/snugx.h"

void descriptors_keep(struct run *run, int fd)
{
	struct stat status;
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || fstat(fd, &status) < 0)
		die("descriptor %d is not open; open it, or leave it out", fd);
	if (S_ISDIR(status.st_mode) || flags & O_PATH)
		die("descriptor %d is a directory or a bare path, through which the sandbox could "
		    "reach the host; grant it in a profile instead",
		    fd);
	FD_SET(fd, &run->kept);
}

void descriptors_begin(struct run *run)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		/* Left closed, the number would go to the next file that snugx opens. */
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			die("cannot open /dev/null: %m");
		descriptors_keep(run, fd);
	}
	if (close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
		die("cannot close the caller's descriptors: %m; run `snugc doctor` for the cause and "
		    "the cure");
}

/* What a shell makes of <(command). */
void descriptors_keep_named_pipes(struct run *run)
{
	for (char **word = run->command; *word; word++) {
		const char *name = strstr(*word, "/dev/fd/");
		char *end;
		struct stat status;
		long fd;

		name = name ? name : strstr(*word, "/proc/self/fd/");
		if (!name)
			continue;
		fd = strtol(strstr(name, "/fd/") + strlen("/fd/"), &end, 10);
		if (!*end && fd > 0 && fd < FD_SETSIZE && fd != run->status_fd &&
		    fstat((int)fd, &status) == 0 && S_ISFIFO(status.st_mode))
			descriptors_keep(run, (int)fd);
	}
}

/* Through /proc/self/fd a file can be opened anew, and its owner can change its mode. */
static bool gives_too_much(const char *self, int flags, const struct stat *status)
{
	bool memory_device = S_ISCHR(status->st_mode) && major(status->st_rdev) == MEM_MAJOR;
	bool input = (flags & O_ACCMODE) == O_RDONLY && status->st_nlink > 0 &&
		     (S_ISREG(status->st_mode) || S_ISBLK(status->st_mode));

	if (input && (access(self, W_OK) == 0 || (errno != EACCES && errno != EROFS)))
		return true;
	return (input || memory_device) && status->st_uid == geteuid();
}

static void reopen_read_only(int fd, const char *self, int flags, const struct stat *status)
{
	AUTO_FREE char *path = realpath(self, NULL);
	AUTO_CLOSE int file = path ? open_without_links(AT_FDCWD, path, 0) : -1;
	AUTO_CLOSE int tree = -1, copy = -1;
	struct stat found;

	if (file >= 0 && !S_ISBLK(status->st_mode) && fstat(file, &found) == 0 &&
	    found.st_dev == status->st_dev && found.st_ino == status->st_ino) {
		tree = clone_tree(file, MOUNT_ATTR_RDONLY, path);
		copy = open(format("/proc/self/fd/%d", tree), (flags & O_ACCMODE) | O_CLOEXEC);
	}
	if (copy < 0 || lseek(copy, lseek(fd, 0, SEEK_CUR), SEEK_SET) < 0 || dup2(copy, fd) < 0)
		die("cannot protect the file on descriptor %d from being changed; pass it through a "
		    "pipe, as in `cat FILE | snug`",
		    fd);
}

void descriptors_reopen(struct run *run)
{
	for (int fd = 0; fd < FD_SETSIZE; fd++) {
		AUTO_FREE char *self = NULL;
		struct stat status;
		int flags;

		if (!FD_ISSET(fd, &run->kept))
			continue;
		self = format("/proc/self/fd/%d", fd);
		flags = fcntl(fd, F_GETFL);
		if (flags < 0 || fstat(fd, &status) < 0 || fcntl(fd, F_SETFD, 0) < 0)
			die("cannot pass descriptor %d on: %m", fd);
		if (!gives_too_much(self, flags, &status))
			continue;
		reopen_read_only(fd, self, flags, &status);
		/* snugx moves the caller's position on by as much as the command has read. */
		if (fd == STDIN_FILENO)
			channel_send(run, INPUT_IS_REOPENED, fd);
	}
}

/* Puts the sandbox's own pty in the place of each terminal. With no pty, there may be none. */
void descriptors_replace_terminals(const struct run *run, int pty)
{
	for (int fd = 0; fd < FD_SETSIZE; fd++)
		if (FD_ISSET(fd, &run->kept) && isatty(fd) && dup2(pty, fd) < 0)
			die("the plan has no terminal service; compile the plan again");
}
