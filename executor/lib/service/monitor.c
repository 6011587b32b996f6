#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/events.h"
#include "executor/lib/service/messages.h"
#include "executor/lib/service/monitor.h"
#include "executor/lib/util/json.h"

/* The parser goes on for up to a second after the run. This is for one that does not end then. */
#define LAST_WORDS_MS 10000
/* A packet of one byte is a request. A longer one is a note: words that each end in NUL. */
#define NOTE_BYTES 16384

struct parser {
	const struct monitor *monitor;
	pid_t pid;
	int pidfd;
	int control; /* the other end is its SERVICE_CONTROL_FD */
	bool is_gone;
};

static int channel = -1;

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

/* Were one left open here, the parser could not refuse the sandbox's connections by closing it. */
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

/* The answer is an errno of 0. `packet` has a NUL after its `length` bytes. */
static bool take_note(const struct monitor *monitor, char *packet, size_t length)
{
	AUTO_FREE char **words = allocate(length + 1, sizeof(*words));
	size_t count = 0;

	for (char *word = packet; word < packet + length; word += strlen(word) + 1)
		words[count++] = word;
	if (monitor->note)
		monitor->note(words, count);
	return write_all(channel, &(int){ 0 }, sizeof(int));
}

/* The parser waits for each answer, so there is always room for one. */
static void serve_request(void *data)
{
	static char packet[NOTE_BYTES + 1];
	struct parser *parser = data;
	ssize_t got = read(channel, packet, NOTE_BYTES);

	if (got < 0 && errno == EAGAIN)
		return;
	packet[got < 0 ? 0 : got] = '\0';
	if ((got == 1 && answer(parser->monitor, (uint8_t)packet[0])) ||
	    (got > 1 && take_note(parser->monitor, packet, (size_t)got))) {
		loop_wake(channel, 0);
		return;
	}
	parser->is_gone = true;
	loop_stop();
}

static void serve(struct service *service, struct parser *parser)
{
	long long deadline;
	char ready;

	/* The parser's own reply comes with this byte, and is dropped unread. */
	if (read(parser->control, &ready, 1) != 1)
		return;
	messages_watch();
	loop_watch(channel, serve_request, parser);
	loop_end_on(SERVICE_CONTROL_FD);
	service_ready(service);
	loop_serve();
	shutdown(parser->control, SHUT_WR);
	deadline = loop_now() + LAST_WORDS_MS;
	while (!parser->is_gone && loop_now() < deadline)
		loop_turn(deadline);
}

/* A parser that is already exiting keeps its status, which snugx then reports as the service's. */
_Noreturn static void exit_like(const struct parser *parser)
{
	int status = 0;

	syscall(SYS_pidfd_send_signal, parser->pidfd, SIGKILL, NULL, 0);
	waitpid(parser->pid, &status, 0);
	messages_flush();
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

_Noreturn static void run_monitor(struct service *service, struct parser *parser)
{
	struct buffer handed = { 0 };

	parser->pidfd = (int)syscall(SYS_pidfd_open, parser->pid, 0);
	if (parser->pidfd < 0)
		die("cannot watch a process: %m; check `ulimit -n`");
	if (parser->monitor->note)
		events_open(service);
	confine(parser->monitor->prepare(service, &handed) | CONFINE_CHILDREN);
	close_listeners(service);
	if (handed.overflowed)
		die("the host has too much for this service; remove what is old");
	if (!send_bytes(&handed))
		die("cannot talk to this helper's other process: %m");
	serve(service, parser);
	events_close();
	exit_like(parser);
}

/* In the terminal's job it could be left stopped, and snugx continues the monitor alone. */
static void become_parser(pid_t monitor, int control)
{
	messages_divert();
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || setsid() < 0 ||
	    dup3(control, SERVICE_CONTROL_FD, O_CLOEXEC) < 0)
		die("cannot tie a process to this helper: %m");
	close(control);
	if (getppid() != monitor)
		_exit(EXIT_REFUSED);
}

struct reader monitor_start(struct service *service, const struct monitor *monitor)
{
	struct reader handed = { 0 };
	pid_t parent = getpid(), pid;
	int requests[2], control[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, requests) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	messages_open();
	pid = fork();
	if (pid < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	close(requests[pid ? 1 : 0]);
	/* The parser keeps both ends, or it would take a killed monitor for the end of the run. */
	if (pid > 0)
		close(control[1]);
	channel = requests[pid ? 0 : 1];
	if (pid > 0)
		run_monitor(service, &(struct parser){ monitor, pid, .control = control[0] });
	become_parser(parent, control[1]);
	if (!receive_bytes(&handed))
		die("cannot talk to this helper's other process: %m");
	return handed;
}

/* Returns the errno of the answer. */
static int exchange(const void *packet, size_t length)
{
	int error;

	if (!write_all(channel, packet, length) ||
	    read(channel, &error, sizeof(error)) != sizeof(error))
		die("cannot talk to this helper's other process: %m");
	return error;
}

void monitor_tell(const json_t *words)
{
	AUTO_BUFFER struct buffer note = { 0 };
	json_t *word;

	FOR_EACH (word, words)
		if (json_is_string(word))
			buffer_add(&note, json_string_value(word),
				   strlen(json_string_value(word)) + 1);
	if (note.length > 1)
		exchange(note.data, note.length < NOTE_BYTES ? note.length : NOTE_BYTES);
}

int monitor_ask(uint8_t request)
{
	int error = exchange(&request, 1), fd = -1;

	/* A descriptor that does not fit is dropped, and the channel goes on. */
	if (!error && !receive_fd(channel, &fd))
		error = EMFILE;
	errno = error;
	return fd;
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
