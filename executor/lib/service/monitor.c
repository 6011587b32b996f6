#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/service/confine.h"
#include "executor/lib/service/monitor.h"

static int channel = -1;
static pid_t monitor_pid;

static bool send_bytes(const struct buffer *bytes)
{
	AUTO_CLOSE int fd = memfd_create("handed", MFD_CLOEXEC);

	return fd >= 0 && write_all(fd, bytes->data, bytes->length) &&
	       lseek(fd, 0, SEEK_SET) == 0 && send_fd(channel, fd);
}

static bool receive_bytes(struct reader *bytes)
{
	AUTO_CLOSE int fd = -1;

	if (receive_fd(channel, &fd))
		bytes->next = (const uint8_t *)read_all(fd, BUFFER_MAX_BYTES, &bytes->left);
	return bytes->next;
}

/* Were one left open here, the helper could not refuse the sandbox's connections by closing it. */
static void close_listeners(const struct service *service)
{
	for (size_t i = 0; i < service->socket_count; i++) {
		int listens = 0;
		socklen_t size = sizeof(listens);

		if (getsockopt(service->sockets[i], SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) ==
			    0 &&
		    listens)
			close(service->sockets[i]);
	}
}

/* An answer is an errno, and then a descriptor if that was 0. */
static bool answer(const struct monitor *monitor, uint8_t request)
{
	AUTO_CLOSE int fd = monitor->open(request);
	int error = fd < 0 ? errno : 0;

	return write_all(channel, &error, sizeof(error)) && (error || send_fd(channel, fd));
}

_Noreturn static void run_monitor(struct service *service, const struct monitor *monitor,
				  pid_t helper)
{
	struct buffer handed = { 0 };
	uint8_t request;

	/* In the terminal's job it could be left stopped, and snugx continues the helper alone. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != helper || setsid() < 0)
		die("cannot tie a process to this helper: %m");
	close(SERVICE_CONTROL_FD);
	confine(monitor->prepare(service, &handed));
	close_listeners(service);
	if (handed.overflowed)
		die("the host has too much for this service; remove what is old");
	if (!send_json(channel, service->reply) || !send_bytes(&handed))
		die("cannot talk to this helper's other process: %m");
	while (read(channel, &request, 1) == 1 && answer(monitor, request))
		continue;
	_exit(0);
}

/* A monitor that refuses has said why. */
_Noreturn static void end_without_monitor(void)
{
	int status = 0;

	close_fd(&channel);
	if (waitpid(monitor_pid, &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status))
		_exit(EXIT_REFUSED);
	die("its second process was killed or lost, and the sandbox is without it; start again");
}

struct reader monitor_start(struct service *service, const struct monitor *monitor)
{
	struct reader handed = { 0 };
	pid_t helper = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	monitor_pid = fork();
	if (monitor_pid < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	close(ends[monitor_pid ? 1 : 0]);
	channel = ends[monitor_pid ? 0 : 1];
	if (monitor_pid == 0)
		run_monitor(service, monitor, helper);
	json_decref(service->reply);
	service->reply = receive_json(channel);
	if (!service->reply || !receive_bytes(&handed))
		end_without_monitor();
	return handed;
}

int monitor_ask(uint8_t request)
{
	int error, fd = -1;

	if (!write_all(channel, &request, 1) ||
	    recv(channel, &error, sizeof(error), MSG_WAITALL) != sizeof(error))
		end_without_monitor();
	/* A descriptor that does not fit is dropped, and the channel goes on. */
	if (!error && !receive_fd(channel, &fd))
		error = EMFILE;
	errno = error;
	return fd;
}

void monitor_stop(void)
{
	/* Unlike close, this reaches the monitor whoever else has inherited the channel. */
	shutdown(channel, SHUT_WR);
	waitpid(monitor_pid, NULL, 0);
}

int monitor_connect(int socket_path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", socket_path);
	if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0)
		close_fd(&fd);
	return fd;
}
