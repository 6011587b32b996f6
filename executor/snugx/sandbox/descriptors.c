/* Which of the caller's descriptors go in, and in what form. */
#include "executor/lib/host/passed.h"
#include "executor/snugx/snugx.h"

void descriptors_keep(struct run *run, int fd)
{
	passed_check(fd);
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

void descriptors_reopen(struct run *run)
{
	for (int fd = 0; fd < FD_SETSIZE; fd++) {
		if (!FD_ISSET(fd, &run->kept))
			continue;
		if (fcntl(fd, F_SETFD, 0) < 0)
			die("cannot pass descriptor %d on: %m", fd);
		if (!passed_gives_too_much(fd))
			continue;
		passed_reopen(fd);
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
