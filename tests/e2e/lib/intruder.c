/*
 * A stand-in for a helper whose parser has been taken over. Preloaded, it tries its luck just
 * before and just after a process loads its filter, and writes what worked to $TARGETS/log:
 *
 *   NAME first|forked before|after PID: connect datagram signal
 *
 * With $FORGE, a confined process ends by sending "NAME-first" or "NAME-forked" as a title to
 * stderr, and as an event to snugx. ssh-filter's parser also tells the agent to forget its keys.
 *
 * It aims only at $TARGETS/stream, $TARGETS/datagram, $TARGET_PID and the agent, which the test
 * made.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un stream = { .sun_family = AF_UNIX }, datagram = { .sun_family = AF_UNIX };
static char log_path[sizeof(stream.sun_path)];
static pid_t target, first;
static int log_fd = -1;
static bool forges;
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
	forges = getenv("FORGE");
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

/* A message to snugx is a byte, with a file of JSON. */
static void send_event(const char *name)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct iovec byte = { &(char){ 0 }, 1 };
	struct msghdr message = { NULL, 0, &byte, 1, &control, sizeof(control), 0 };
	int file = memfd_create("event", 0);

	dprintf(file, "{\"event\": \"%s\"}", name);
	lseek(file, 0, SEEK_SET);
	memcpy(control.space + CMSG_LEN(0), &file, sizeof(file));
	sendmsg(3, &message, MSG_NOSIGNAL);
}

__attribute__((destructor)) static void forge(void)
{
	char name[64];

	if (!forges || log_fd < 0)
		return;
	snprintf(name, sizeof(name), "%s-%s", program_invocation_short_name,
		 getpid() == first ? "first" : "forked");
	dprintf(STDERR_FILENO, "\033]2;%s\a\n", name);
	send_event(name);
}

void _exit(int status)
{
	forge();
	for (;;)
		syscall(SYS_exit_group, status);
}

/* Once it is confined, the only descriptors that ssh-filter's parser receives lead to the agent. */
ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	static const char remove_all[] = { 0, 0, 0, 1, 19 };
	ssize_t length = syscall(SYS_recvmsg, fd, message, flags);
	int agent;

	if (forges && log_fd >= 0 && length > 0 && message->msg_controllen > 0 &&
	    strcmp(program_invocation_short_name, "ssh-filter") == 0) {
		memcpy(&agent, (char *)message->msg_control + CMSG_LEN(0), sizeof(agent));
		if (write(agent, remove_all, sizeof(remove_all)) > 0)
			dprintf(log_fd, "told the agent to forget\n");
	}
	return length;
}
