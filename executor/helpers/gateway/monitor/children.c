/* The monitor's children, from fork to wait. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/service/messages.h"

enum { STEP_MS = 100, LAST_WORDS_MS = 2000, ORDER_SECONDS = 5 };

struct child parser = { .name = "gateway-parser" }, broker = { .name = "gateway-broker" };
struct child sender = { .name = "gateway-sender" }, forwarder = { .name = "gateway-proxy" };
struct child overhearer = { .name = "gateway-lookups" }, renewer = { .name = "gateway-renewer" };

/* Each has what the one before it passed on, so they end in this order. */
static struct child *const children[] = { &parser,     &sender,	 &forwarder,
					  &overhearer, &renewer, &broker };

static void become(const struct child *child, pid_t monitor, int calls, int orders)
{
	messages_divert();
	/* Either may now have the number that the other is to get. */
	calls = fcntl(calls, F_DUPFD_CLOEXEC, CHILD_ORDERS_FD + 1);
	orders = fcntl(orders, F_DUPFD_CLOEXEC, CHILD_ORDERS_FD + 1);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || prctl(PR_SET_NAME, child->name) < 0 ||
	    dup3(calls, CHILD_CALLS_FD, O_CLOEXEC) < 0 ||
	    dup3(orders, CHILD_ORDERS_FD, O_CLOEXEC) < 0 ||
	    close_range(CHILD_ORDERS_FD + 1, ~0U, 0) < 0)
		die("cannot start %s: %m; run `snugc doctor`", child->name);
	if (getppid() != monitor)
		_exit(EXIT_REFUSED);
}

bool child_fork(struct child *child)
{
	static const struct timeval patience = { .tv_sec = ORDER_SECONDS };
	pid_t monitor = getpid();
	int calls[2], orders[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, calls) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, orders) < 0 ||
	    setsockopt(orders[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	child->pid = fork();
	if (child->pid == 0) {
		become(child, monitor, calls[1], orders[1]);
		return true;
	}
	if (child->pid < 0 || (child->pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0)) < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	close(calls[1]);
	close(orders[1]);
	child->calls = calls[0];
	child->orders = orders[0];
	return false;
}

/* One that is already exiting keeps its status. Returns that. */
static int kill_and_wait(struct child *child)
{
	int status = 0;

	syscall(SYS_pidfd_send_signal, child->pidfd, SIGKILL, NULL, 0);
	waitpid(child->pid, &status, 0);
	loop_close(child->calls);
	child->pid = 0;
	messages_flush();
	return status;
}

void child_lost(struct child *child)
{
	int status = kill_and_wait(child);

	for (size_t i = 0; i < ARRAY_LEN(children); i++)
		if (children[i]->pid)
			kill_and_wait(children[i]);
	/* One that refuses has said why. */
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_REFUSED)
		_exit(EXIT_REFUSED);
	refusals_report();
	tally_finish();
	die("%s died or misbehaved, and the sandbox is offline; start it again", child->name);
}

static void read_calls(void *data)
{
	struct child *child = data;

	for (size_t round = 0; round < RELAY_ROUNDS; round++) {
		struct packet packet;
		bool received = packet_receive(child->calls, &packet, NULL, 0);

		if (!received && errno == EAGAIN)
			return;
		if (!received && child->is_ending) {
			kill_and_wait(child);
			return;
		}
		if (received && calls_serve(child, &packet))
			continue;
		if (child != &overhearer || !child->is_ready)
			child_lost(child);
		kill_and_wait(child);
		warning("%s died or misbehaved, and the record will lack the names that are looked up "
			"from now on",
			child->name);
		return;
	}
	loop_wake(child->calls, 0);
}

void children_watch(void)
{
	messages_watch();
	for (size_t i = 0; i < ARRAY_LEN(children); i++)
		if (children[i]->pid)
			loop_watch(children[i]->calls, read_calls, children[i]);
}

/* A busy sender may be waiting to make a call, and reads no order until it has. */
static void await_room_for_order(struct child *child)
{
	struct pollfd ends[] = { { child->orders, POLLOUT, 0 }, { child->calls, POLLIN, 0 } };
	long long deadline = loop_now() + ORDER_SECONDS * 1000LL;

	while (child->pid && loop_now() < deadline && poll(ends, ARRAY_LEN(ends), STEP_MS) >= 0 &&
	       !ends[0].revents)
		read_calls(child);
}

int child_give_server(struct child *child, const struct host *destination, int server)
{
	struct packet order;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	await_room_for_order(child);
	packet_fill(&order, ORDER_SERVE, destination, "");
	if (!packet_send(child->orders, &order, (const int[]){ server, ends[1] }, 2))
		close_fd(&ends[0]);
	close_fd(&ends[1]);
	return ends[0];
}

bool child_order(const struct child *child, enum order code, const struct host *host,
		 const char *text, int fd)
{
	struct packet order;

	packet_fill(&order, (int32_t)code, host, text);
	return packet_send(child->orders, &order, &fd, 1);
}

int broker_socket(enum broker_request request)
{
	uint8_t byte = (uint8_t)request;
	struct packet answer;
	int fd;

	if (broker.is_ending) {
		errno = ESHUTDOWN;
		return -1;
	}
	if (write(broker.orders, &byte, 1) != 1 || !packet_receive(broker.orders, &answer, &fd, 1))
		child_lost(&broker);
	/* A descriptor that does not fit is dropped. */
	errno = answer.code ? answer.code : EMFILE;
	return fd;
}

static void tell_to_end(struct child *child)
{
	child->is_ending = true;
	shutdown(child->orders, SHUT_WR);
}

/* The child keeps the limits of drain.h. The one here is for a child that does not. */
static void await_end(struct child *child)
{
	long long deadline = loop_now() + DRAIN_LONGEST_MS + LAST_WORDS_MS;

	while (child->pid && loop_now() < deadline) {
		if (child->orders >= 0 && drain_is_interrupted(SERVICE_CONTROL_FD)) {
			close_fd(&child->orders);
			deadline = loop_now() + LAST_WORDS_MS;
		}
		loop_turn(loop_now() + STEP_MS);
	}
	if (child->pid)
		kill_and_wait(child);
}

void children_finish(void)
{
	drain_catch_signals();
	/* Nothing waits on the broker now, so it may end while the others do. */
	if (broker.pid)
		tell_to_end(&broker);
	for (size_t i = 0; i < ARRAY_LEN(children); i++)
		if (children[i]->pid) {
			tell_to_end(children[i]);
			await_end(children[i]);
		}
}
