/* A non-blocking connection with a buffer each way. */
#ifndef SNUG_STREAM_H
#define SNUG_STREAM_H

#include <sys/socket.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/util/buffer.h"

#define STREAM_CHUNK ((size_t)64 << 10)

struct stream;

/* How bytes reach the socket, so that TLS can stand in between. Each fails as read(2) does. */
struct transport {
	ssize_t (*receive)(struct stream *stream, void *bytes, size_t length);
	ssize_t (*send)(struct stream *stream, const void *bytes, size_t length);
	int (*finish)(struct stream *stream);
	void (*release)(struct stream *stream); /* may be NULL */
};

struct traffic {
	unsigned long long sent, received;
};

struct stream {
	int fd;
	struct buffer in;  /* received and not yet consumed */
	struct buffer out; /* written and not yet sent: write no more while there is any */
	bool connecting;
	bool bulk;	 /* it has once delivered a whole chunk */
	bool ended;	 /* nothing more will be received */
	bool broken;	 /* nothing more can be sent, and what is written is dropped */
	bool finishing;	 /* stream_finish was called */
	bool finished;	 /* and the peer has been told */
	int error;	 /* the first errno, or 0 after an orderly end */
	bool is_client;	 /* see client.h */
	bool in_sandbox; /* its peer ends with the run, and drain_streams waits for all it has sent
			  */
	long long last_use;    /* loop_now() when it last sent or received */
	struct traffic *meter; /* if set, it counts the bytes; streams may share one */
	const struct transport *transport;
	void *session; /* the transport's */
};

/* Takes over a connected socket. Watch it with loop_watch(stream->fd, ...). */
struct stream *stream_open(int fd);
/* Starts connecting. NULL with errno if that fails at once; later, it is ended and broken. */
struct stream *stream_connect(const void *address, socklen_t length);
/* Drops what is unsent. NULL is ignored. */
void stream_close(struct stream *stream);
/* Makes its end a reset, which the peer cannot take for the end of a complete message. */
void stream_reset_on_close(struct stream *stream);
/* Ends and breaks it, as a failure of the connection would, and wakes whoever watches it. */
void stream_abort(struct stream *stream);
/* The open streams in turn, starting with `after` NULL. */
struct stream *stream_next(const struct stream *after);

/* Of all streams that are not in the sandbox. */
extern struct stream_totals {
	unsigned long long sent;
	size_t cut_off; /* how many broke with bytes in `out` */
} stream_totals;

/* These three return whether anything changed: call them until nothing does. */

/* Receives once, unless `in` already holds `limit` bytes. */
bool stream_fill(struct stream *stream, size_t limit);
/* Completes the connection, sends from `out`, and then half-closes if that was asked for. */
bool stream_flush(struct stream *stream);
/* Moves bytes, and at last the end, from one stream to another as fast as `to` takes them.
 * Both must be watched, and SIGPIPE ignored. */
bool stream_pass(struct stream *from, struct stream *to);

/* Sends what it can and keeps the rest in `out`. */
void stream_write(struct stream *stream, const void *bytes, size_t length);
/* Half-closes once `out` is sent. */
void stream_finish(struct stream *stream);

#endif
