/* Starting a process, and talking to it. */
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

pid_t spawn(int namespaces, int *channel)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	pid = (pid_t)syscall(SYS_clone, namespaces | SIGCHLD, 0, 0, 0, 0);
	if (pid < 0)
		die("cannot create %s: %m; run `snugc doctor` for the cause and the cure",
		    namespaces ? "a user namespace" : "a process");
	close(ends[pid ? 1 : 0]);
	*channel = ends[pid ? 0 : 1];
	if (pid == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		die("cannot tie a process to snugx: %m");
	/* If the parent died before the prctl, no signal comes, but the socket is closed. */
	if (pid == 0 && poll(&(struct pollfd){ .fd = *channel }, 1, 0) != 0)
		_exit(EXIT_REFUSED);
	return pid;
}

int exit_code(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

void write_setting(const char *path, const char *value)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || !write_all(fd, value, strlen(value)))
		die("cannot write %s: %m; run `snugc doctor` for the cause and the cure", path);
}

void exit_unless(bool succeeded)
{
	if (!succeeded)
		_exit(EXIT_REFUSED);
}

void channel_send(const struct run *run, enum message message, int fd)
{
	exit_unless(send_byte(run->channel, (unsigned char)message, fd));
}

int channel_await(const struct run *run, enum message message)
{
	int fd;

	exit_unless(receive_byte(run->channel, &fd) == (int)message);
	return fd;
}
