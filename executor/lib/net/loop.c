#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/util/util.h"

enum { BATCH = 64, ACCEPT_RETRY_MS = 50, LINGER_MS = 1000, SPARE_DESCRIPTORS = 16 };

#define NEVER LLONG_MAX

/* Events name a descriptor, not a pointer, so one for a closed connection is harmless. */
static struct watch {
	loop_handler *handler;
	void *data;
	long long due; /* 0 for no wake-up */
	bool held;
	void (*accepted)(int fd, void *data);
	void *accepted_data;
} watches[LOOP_MAX_DESCRIPTORS];

static int poller = -1, end = -1;
static int highest_fd, descriptor_limit;
static bool (*make_room)(void);
static size_t held_count;
static long long next_due = NEVER;
static bool stopped;

long long loop_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* With this limit in force, the kernel hands out no descriptor beyond the table. */
static void open_poller(void)
{
	struct rlimit files;

	if (poller >= 0)
		return;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur =
		files.rlim_max < LOOP_MAX_DESCRIPTORS ? files.rlim_max : LOOP_MAX_DESCRIPTORS;
	descriptor_limit = (int)files.rlim_cur;
	poller = epoll_create1(EPOLL_CLOEXEC);
	if (poller < 0 || setrlimit(RLIMIT_NOFILE, &files) < 0)
		die("cannot start the event loop: %m");
}

static struct watch *watch_of(int fd)
{
	if (fd < 0 || fd >= LOOP_MAX_DESCRIPTORS)
		die("descriptor %d is out of range; close some before starting snug", fd);
	return &watches[fd];
}

void loop_watch(int fd, loop_handler *handler, void *data)
{
	struct epoll_event event = { EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, { .fd = fd } };
	struct watch *watch = watch_of(fd);

	open_poller();
	if (!watch->handler && (fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) < 0 ||
				epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) < 0))
		die("cannot watch a descriptor: %m");
	watch->handler = handler;
	watch->data = data;
	if (fd > highest_fd)
		highest_fd = fd;
	loop_wake(fd, 0);
}

void loop_wake(int fd, unsigned int milliseconds)
{
	struct watch *watch = watch_of(fd);

	watch->due = loop_now() + milliseconds;
	if (watch->due < next_due)
		next_due = watch->due;
}

void loop_hold(int fd, bool held)
{
	struct watch *watch = watch_of(fd);

	if (held != watch->held)
		held_count = held ? held_count + 1 : held_count - 1;
	watch->held = held;
}

void loop_close(int fd)
{
	struct watch *watch = watch_of(fd);

	if (watch->handler)
		epoll_ctl(poller, EPOLL_CTL_DEL, fd, NULL);
	loop_hold(fd, false);
	*watch = (struct watch){ 0 };
	close(fd);
}

size_t loop_descriptor_limit(void)
{
	open_poller();
	return (size_t)descriptor_limit;
}

/* The free numbers may lie anywhere in the table, so they are counted by taking them. */
static bool is_short_of_descriptors(void)
{
	int taken[SPARE_DESCRIPTORS];
	size_t count = 0;

	while (count < SPARE_DESCRIPTORS && (taken[count] = dup(poller)) >= 0)
		count++;
	for (size_t i = 0; i < count; i++)
		close(taken[i]);
	return count < SPARE_DESCRIPTORS;
}

bool loop_make_room(void)
{
	return make_room && is_short_of_descriptors() && make_room();
}

void loop_when_short(bool (*release_one)(void))
{
	make_room = release_one;
}

static void defer_accepting(int listener)
{
	struct pollfd waiting = { .fd = listener, .events = POLLIN };

	if (poll(&waiting, 1, 0) != 0)
		loop_wake(listener, make_room && make_room() ? 0 : ACCEPT_RETRY_MS);
}

static void accept_waiting(void *data)
{
	struct watch *watch = data;
	int listener = (int)(watch - watches);

	for (size_t i = 0; i < BATCH && watch->accepted; i++) {
		int fd;

		if (is_short_of_descriptors()) {
			defer_accepting(listener);
			return;
		}
		fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
		if (fd < 0) {
			if (errno != EAGAIN)
				loop_wake(listener, ACCEPT_RETRY_MS);
			return;
		}
		watch->accepted(fd, watch->accepted_data);
	}
	loop_wake(listener, 0);
}

void loop_accept(int listener, void (*accepted)(int fd, void *data), void *data)
{
	if (listener < 0)
		return;
	loop_watch(listener, accept_waiting, watch_of(listener));
	watches[listener].accepted = accepted;
	watches[listener].accepted_data = data;
}

static void call(int fd)
{
	if (watches[fd].handler)
		watches[fd].handler(watches[fd].data);
}

static bool call_those_due(void)
{
	long long now = loop_now();

	if (now < next_due)
		return false;
	next_due = NEVER;
	for (int fd = 0; fd <= highest_fd; fd++) {
		long long due = watches[fd].due;

		if (due && due <= now) {
			watches[fd].due = 0;
			call(fd);
		} else if (due && due < next_due) {
			next_due = due;
		}
	}
	return true;
}

bool loop_turn(long long deadline)
{
	struct epoll_event events[BATCH];
	long long wait = (deadline < next_due ? deadline : next_due) - loop_now();
	int count = epoll_wait(poller, events, BATCH,
			       wait > INT_MAX ? -1
			       : wait < 0     ? 0
					      : (int)wait);

	if (count < 0 && errno != EINTR)
		die("cannot wait for events: %m");
	for (int i = 0; i < count; i++) {
		if (events[i].data.fd < 0)
			loop_stop();
		else
			call(events[i].data.fd);
	}
	return call_those_due() || count > 0;
}

/* A command may write and exit at once, and what it wrote should still arrive. */
static void linger(void)
{
	long long deadline = loop_now() + LINGER_MS;

	while (loop_turn(held_count > 0 ? deadline : 0) && loop_now() < deadline)
		continue;
}

void loop_end_on(int fd)
{
	struct epoll_event event = { EPOLLIN, { .fd = -1 } };

	open_poller();
	if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) < 0)
		die("cannot watch for the end of the run: %m");
	end = fd;
}

void loop_serve(void)
{
	open_poller();
	while (!stopped)
		loop_turn(NEVER);
	if (end >= 0)
		epoll_ctl(poller, EPOLL_CTL_DEL, end, NULL);
	stopped = false;
}

void loop_run(void)
{
	loop_serve();
	linger();
	stopped = false;
}

void loop_stop(void)
{
	stopped = true;
}
