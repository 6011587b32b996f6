/* The standard streams of a joined command. */
#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/runs/join.h"
#include "executor/lib/host/passed.h"
#include "executor/lib/service/spawn.h"

/* A read-only mount takes namespaces, which a child makes and leaves behind. */
static int read_only_copy(int fd)
{
	uid_t uid = geteuid();
	gid_t gid = getegid();
	AUTO_CLOSE int channel = -1;
	pid_t child = spawn(CLONE_NEWUSER | CLONE_NEWNS, &channel);
	int copy;

	if (child == 0) {
		map_ids(uid, gid, uid, gid);
		passed_reopen(fd);
		_exit(send_fd(channel, fd) ? 0 : EXIT_REFUSED);
	}
	/* The child has said why. */
	if (!receive_fd(channel, &copy))
		_exit(EXIT_REFUSED);
	waitpid(child, NULL, 0);
	return copy;
}

void streams_prepare(int streams[3])
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		passed_check(fd);
		streams[fd] = passed_gives_too_much(fd) ? read_only_copy(fd)
							: fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
}

void streams_conclude(const int streams[3])
{
	off_t position = lseek(streams[STDIN_FILENO], 0, SEEK_CUR);

	if (position >= 0)
		lseek(STDIN_FILENO, position, SEEK_SET);
}

bool has_terminal(void)
{
	AUTO_CLOSE int controlling = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return controlling >= 0 || isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) ||
	       isatty(STDERR_FILENO);
}
