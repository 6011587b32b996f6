#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/lib/net/stream.h"
#include "executor/lib/util/util.h"

#define SPLICE_BYTES (256 << 10)

/* Bytes pass through here, so that a connection holds memory only while its peer is slow. */
static uint8_t scratch[STREAM_CHUNK];

static struct stream *by_descriptor[LOOP_MAX_DESCRIPTORS];

struct stream_totals stream_totals;

static ssize_t plain_receive(struct stream *stream, void *bytes, size_t length)
{
	return recv(stream->fd, bytes, length, MSG_DONTWAIT);
}

static ssize_t plain_send(struct stream *stream, const void *bytes, size_t length)
{
	return send(stream->fd, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static int plain_finish(struct stream *stream)
{
	return shutdown(stream->fd, SHUT_WR);
}

static const struct transport plain = { plain_receive, plain_send, plain_finish, NULL };

struct stream *stream_open(int fd)
{
	struct stream *stream = allocate(1, sizeof(*stream));
	int on = 1;

	if (fd < 0 || fd >= LOOP_MAX_DESCRIPTORS)
		die("descriptor %d is out of range; close some before starting snug", fd);
	/* The ends have already chosen when to send. A Unix socket refuses this, harmlessly. */
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	stream->fd = fd;
	stream->transport = &plain;
	stream->last_use = loop_now();
	by_descriptor[fd] = stream;
	return stream;
}

struct stream *stream_next(const struct stream *after)
{
	for (int fd = after ? after->fd + 1 : 0; fd < LOOP_MAX_DESCRIPTORS; fd++)
		if (by_descriptor[fd])
			return by_descriptor[fd];
	return NULL;
}

struct stream *stream_connect(const void *address, socklen_t length)
{
	const struct sockaddr *peer = address;
	int fd = socket(peer->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stream *stream;

	if (fd < 0 || (connect(fd, peer, length) < 0 && errno != EINPROGRESS)) {
		close_fd(&fd);
		return NULL;
	}
	stream = stream_open(fd);
	stream->connecting = true;
	return stream;
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->transport->release)
		stream->transport->release(stream);
	by_descriptor[stream->fd] = NULL;
	loop_close(stream->fd);
	buffer_clear(&stream->in);
	buffer_clear(&stream->out);
	free(stream);
}

static void break_output(struct stream *stream, int error)
{
	if (!stream->error)
		stream->error = error;
	if (stream->out.length > 0 && !stream->in_sandbox)
		stream_totals.cut_off++;
	stream->broken = true;
	buffer_clear(&stream->out);
	loop_hold(stream->fd, false);
}

static void fail(struct stream *stream, int error)
{
	break_output(stream, error);
	stream->ended = true;
}

void stream_reset_on_close(struct stream *stream)
{
	static const struct linger reset = { .l_onoff = 1 };

	setsockopt(stream->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
}

void stream_abort(struct stream *stream)
{
	stream_reset_on_close(stream);
	fail(stream, ECONNABORTED);
	loop_wake(stream->fd, 0);
}

/* After its end nothing reads from a stream, so no other call would learn that the peer is gone. */
static bool has_hung_up(const struct stream *stream)
{
	return stream->is_client && stream->ended &&
	       poll(&(struct pollfd){ .fd = stream->fd }, 1, 0) > 0;
}

static bool complete_connection(struct stream *stream)
{
	struct pollfd ready = { .fd = stream->fd, .events = POLLOUT };
	socklen_t size = sizeof(int);
	int error = 0;

	if (poll(&ready, 1, 0) <= 0)
		return false;
	stream->connecting = false;
	getsockopt(stream->fd, SOL_SOCKET, SO_ERROR, &error, &size);
	if (error)
		fail(stream, error);
	return true;
}

/* Takes what read(2) would return. Returns 0 both at the end and when there is nothing yet. */
static size_t after_read(struct stream *stream, ssize_t count)
{
	if (count == 0)
		stream->ended = true;
	else if (count < 0 && errno != EAGAIN)
		fail(stream, errno);
	if (count >= 0)
		stream->last_use = loop_now();
	if (count > 0 && stream->meter)
		stream->meter->received += (size_t)count;
	return count < 0 ? 0 : (size_t)count;
}

/* Takes what write(2) would return. */
static size_t after_write(struct stream *stream, ssize_t count)
{
	if (count < 0 && errno != EAGAIN)
		break_output(stream, errno);
	if (count <= 0)
		return 0;
	stream->last_use = loop_now();
	if (!stream->in_sandbox)
		stream_totals.sent += (size_t)count;
	if (stream->meter)
		stream->meter->sent += (size_t)count;
	return (size_t)count;
}

/* Into `scratch`. */
static size_t receive(struct stream *stream, size_t most)
{
	size_t length = most < sizeof(scratch) ? most : sizeof(scratch);

	if (stream->ended || stream->connecting)
		return 0;
	return after_read(stream, stream->transport->receive(stream, scratch, length));
}

static size_t transmit(struct stream *stream, const void *bytes, size_t length)
{
	if (stream->connecting)
		return 0;
	return after_write(stream, stream->transport->send(stream, bytes, length));
}

bool stream_fill(struct stream *stream, size_t limit)
{
	size_t count;

	if (stream->ended || stream->in.length >= limit)
		return false;
	count = receive(stream, limit - stream->in.length);
	buffer_add(&stream->in, scratch, count);
	if (stream->in.overflowed)
		fail(stream, ENOBUFS);
	return count > 0 || stream->ended;
}

void stream_write(struct stream *stream, const void *bytes, size_t length)
{
	size_t sent = 0;

	if (length > 0 && !stream->broken && stream->out.length == 0)
		sent = transmit(stream, bytes, length);
	if (sent == length || stream->broken)
		return;
	buffer_add(&stream->out, (const uint8_t *)bytes + sent, length - sent);
	loop_hold(stream->fd, true);
	if (stream->out.overflowed)
		fail(stream, ENOBUFS);
}

bool stream_flush(struct stream *stream)
{
	size_t sent;

	if (stream->connecting)
		return complete_connection(stream);
	if (stream->broken || stream->finished)
		return false;
	if (stream->out.length == 0 && has_hung_up(stream)) {
		break_output(stream, EPIPE);
		return true;
	}
	if (stream->out.length == 0) {
		if (stream->finishing)
			stream->finished =
				stream->transport->finish(stream) == 0 || errno != EAGAIN;
		return stream->finished;
	}
	sent = transmit(stream, stream->out.data, stream->out.length);
	buffer_consume(&stream->out, sent);
	loop_hold(stream->fd, stream->out.length > 0);
	return sent > 0 || stream->broken;
}

void stream_finish(struct stream *stream)
{
	stream->finishing = true;
}

static size_t copy_once(struct stream *from, struct stream *to)
{
	size_t count = receive(from, sizeof(scratch));

	stream_write(to, scratch, count);
	return count;
}

/* One pipe serves every connection, because it is left empty each time. */
static const int *shared_pipe(void)
{
	static int ends[2] = { -1, -1 };

	if (ends[0] < 0 && pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0)
		fcntl(ends[0], F_SETPIPE_SZ, SPLICE_BYTES);
	return ends[0] < 0 ? NULL : ends;
}

/* The kernel passes pages on without copying them. Only what `to` will not take yet comes here. */
static size_t splice_once(struct stream *from, struct stream *to, const int pipe[2])
{
	ssize_t count = splice(from->fd, NULL, pipe[1], NULL, SPLICE_BYTES, SPLICE_F_NONBLOCK);
	ssize_t moved;

	if (after_read(from, count) == 0)
		return 0;
	moved = splice(pipe[0], NULL, to->fd, NULL, (size_t)count, SPLICE_F_NONBLOCK);
	after_write(to, moved);
	for (ssize_t left; moved < count && (left = read(pipe[0], scratch, sizeof(scratch))) > 0;)
		stream_write(to, scratch, (size_t)left);
	return (size_t)count;
}

static bool can_splice(const struct stream *stream)
{
	return stream->transport == &plain && !stream->connecting;
}

bool stream_pass(struct stream *from, struct stream *to)
{
	bool changed = stream_flush(to);
	size_t count;

	if (to->out.length > 0 || to->broken || to->finishing)
		return changed;
	if (from->in.length > 0) {
		stream_write(to, from->in.data, from->in.length);
		buffer_clear(&from->in);
		return true;
	}
	/* Small messages are cheaper to copy. */
	if (from->bulk && !from->ended && can_splice(from) && can_splice(to) && shared_pipe())
		count = splice_once(from, to, shared_pipe());
	else
		count = copy_once(from, to);
	from->bulk |= count >= STREAM_CHUNK;
	if (from->ended)
		stream_finish(to);
	return changed || count > 0 || from->ended;
}
