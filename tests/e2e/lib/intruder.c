/*
 * A stand-in for a helper whose parser has been taken over. Preloaded, it tries its luck just
 * before and just after a process loads its filter, and writes what worked to $TARGETS/log:
 *
 *   NAME first|forked before|after PID: connect datagram signal
 *
 * It aims only at $TARGETS/stream, $TARGETS/datagram and $TARGET_PID, which the test made.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un stream = { .sun_family = AF_UNIX }, datagram = { .sun_family = AF_UNIX };
static char log_path[sizeof(stream.sun_path)];
static pid_t target, first;
static int log_fd = -1;
/* As if the sandbox had passed them in. */
static int stream_fd, datagram_fd;

__attribute__((constructor)) static void learn_targets(void)
{
	const char *directory = getenv("TARGETS"), *pid = getenv("TARGET_PID");

	if (!directory || !pid)
		return;
	snprintf(stream.sun_path, sizeof(stream.sun_path), "%s/stream", directory);
	snprintf(datagram.sun_path, sizeof(datagram.sun_path), "%s/datagram", directory);
	snprintf(log_path, sizeof(log_path), "%s/log", directory);
	target = (pid_t)strtol(pid, NULL, 10);
	first = getpid();
}

static int connects(void)
{
	const struct sockaddr *address = (const struct sockaddr *)&stream;
	int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return connect(own >= 0 ? own : stream_fd, address, sizeof(stream)) == 0;
}

static int sends_datagram(void)
{
	const struct sockaddr *address = (const struct sockaddr *)&datagram;

	return sendto(datagram_fd, "x", 1, MSG_DONTWAIT, address, sizeof(datagram)) == 1 ||
	       errno == EAGAIN;
}

/* SIGTSTP is the one that the terminal's relay may send to its own job. */
static int signals(void)
{
	long pidfd = syscall(SYS_pidfd_open, target, 0);

	return kill(target, SIGTSTP) == 0 || kill(target, SIGCONT) == 0 ||
	       syscall(SYS_tgkill, target, target, SIGCONT) == 0 ||
	       sigqueue(target, SIGCONT, (union sigval){ 0 }) == 0 ||
	       syscall(SYS_pidfd_send_signal, pidfd, SIGTSTP, NULL, 0) == 0 ||
	       fcntl(datagram_fd, F_SETOWN, target) == 0;
}

static void try_all(const char *when)
{
	dprintf(log_fd, "%s %s %s %d:%s%s%s\n", program_invocation_short_name,
		getpid() == first ? "first" : "forked", when, getpid(),
		connects() ? " connect" : "", sends_datagram() ? " datagram" : "",
		signals() ? " signal" : "");
}

/* It is the first thing that confine does. */
int clearenv(void)
{
	environ = NULL;
	if (target > 0) {
		log_fd = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
		stream_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
		datagram_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
		try_all("before");
	}
	return 0;
}

int prctl(int option, ...)
{
	unsigned long rest[4];
	va_list arguments;
	long result;

	va_start(arguments, option);
	for (int i = 0; i < 4; i++)
		rest[i] = va_arg(arguments, unsigned long);
	va_end(arguments);
	result = syscall(SYS_prctl, option, rest[0], rest[1], rest[2], rest[3]);
	if (option == PR_SET_SECCOMP && log_fd >= 0)
		try_all("after");
	return (int)result;
}
