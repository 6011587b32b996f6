/* Both protocols send pictures as descriptors, which the usual relay would drop. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/display/display.h"
#include "executor/lib/net/relay.h"

enum { CHUNK_BYTES = 32 << 10, MAX_DESCRIPTORS = 128, MAX_CONNECTIONS = 512 };

/* One direction holds one message at a time. Its descriptors leave with its first byte. */
struct lane {
	int from, to;
	bool ended;
	size_t sent, length, descriptor_count;
	int descriptors[MAX_DESCRIPTORS];
	uint8_t bytes[CHUNK_BYTES];
};

struct connection {
	const struct display *display;
	struct lane up, down;
	size_t header_missing, credentials_left; /* of an X client's first message */
	uint8_t header[X11_HEADER_BYTES];
};

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
};

enum progress { STALLED, MOVED, ENDED };

static size_t connection_count;

static enum progress progress_of(ssize_t count)
{
	return count > 0 ? MOVED : count < 0 && errno == EAGAIN ? STALLED : ENDED;
}

static void drop_descriptors(struct lane *lane)
{
	while (lane->descriptor_count)
		close(lane->descriptors[--lane->descriptor_count]);
}

static enum progress fill(struct lane *lane)
{
	union control control;
	struct iovec data = { lane->bytes, sizeof(lane->bytes) };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t count = recvmsg(lane->from, &message, MSG_CMSG_CLOEXEC);
	const struct cmsghdr *rights = count > 0 ? CMSG_FIRSTHDR(&message) : NULL;

	if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
		lane->descriptor_count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(lane->descriptors, CMSG_DATA(rights), lane->descriptor_count * sizeof(int));
	}
	lane->sent = 0;
	lane->length = count > 0 ? (size_t)count : 0;
	return message.msg_flags & MSG_CTRUNC ? ENDED : progress_of(count);
}

static enum progress empty(struct lane *lane)
{
	size_t size = lane->descriptor_count * sizeof(int);
	union control control = { .space = { 0 } };
	struct iovec data = { lane->bytes + lane->sent, lane->length - lane->sent };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = size ? CMSG_SPACE(size) : 0 };
	ssize_t count;

	control.header.cmsg_len = CMSG_LEN(size);
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.header), lane->descriptors, size);
	count = sendmsg(lane->to, &message, MSG_NOSIGNAL);
	if (count > 0) {
		lane->sent += (size_t)count;
		drop_descriptors(lane);
	}
	return progress_of(count);
}

static enum progress advance(struct lane *lane)
{
	return lane->sent < lane->length ? empty(lane) : fill(lane);
}

static enum progress replace_header(struct connection *connection)
{
	ssize_t count = read(connection->up.from,
			     connection->header + X11_HEADER_BYTES - connection->header_missing,
			     connection->header_missing);
	AUTO_BUFFER struct buffer setup = { 0 };

	if (count <= 0 || (connection->header_missing -= (size_t)count) > 0)
		return progress_of(count);
	if (!x11_rewrite_setup(connection->header, connection->display->cookie, &setup,
			       &connection->credentials_left))
		return ENDED;
	memcpy(connection->up.bytes, setup.data, setup.length);
	connection->up.length = setup.length;
	return MOVED;
}

static enum progress skip_credentials(struct connection *connection)
{
	uint8_t bytes[256];
	size_t left = connection->credentials_left;
	ssize_t count =
		read(connection->up.from, bytes, left < sizeof(bytes) ? left : sizeof(bytes));

	if (count > 0)
		connection->credentials_left -= (size_t)count;
	return progress_of(count);
}

static enum progress advance_up(struct connection *connection)
{
	if (connection->header_missing)
		return replace_header(connection);
	return connection->credentials_left ? skip_credentials(connection)
					    : advance(&connection->up);
}

static void close_connection(struct connection *connection)
{
	drop_descriptors(&connection->up);
	drop_descriptors(&connection->down);
	loop_close(connection->up.from);
	loop_close(connection->down.from);
	free(connection);
	connection_count--;
}

/* A lane ends when its sender has no more to say, or its receiver is gone. */
static void step(struct lane *lane, enum progress progress, bool *moved)
{
	*moved |= progress == MOVED;
	if (progress != ENDED)
		return;
	lane->ended = true;
	shutdown(lane->to, SHUT_WR);
}

static void pump(void *data)
{
	struct connection *connection = data;
	bool moved = true;

	for (size_t round = 0; moved && round < RELAY_ROUNDS; round++) {
		moved = false;
		if (!connection->up.ended)
			step(&connection->up, advance_up(connection), &moved);
		if (!connection->down.ended)
			step(&connection->down, advance(&connection->down), &moved);
	}
	if (connection->up.ended && connection->down.ended)
		close_connection(connection);
	else if (moved)
		loop_wake(connection->up.from, 0);
}

void relay_open(int client, void *data)
{
	const struct display *display = data;
	int fd = connection_count < MAX_CONNECTIONS ? monitor_ask((uint8_t)display->kind) : -1;
	struct connection *connection;

	if (fd < 0) {
		close(client);
		return;
	}
	/* A Unix socket refuses this, harmlessly. */
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	connection = allocate(1, sizeof(*connection));
	connection->display = display;
	connection->up.from = connection->down.to = client;
	connection->down.from = connection->up.to = fd;
	connection->header_missing = display->kind == DISPLAY_X11 ? X11_HEADER_BYTES : 0;
	connection_count++;
	loop_watch(client, pump, connection);
	loop_watch(fd, pump, connection);
}
