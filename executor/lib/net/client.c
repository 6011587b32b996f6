#include <netinet/in.h>
#include <netinet/tcp.h>

#include "executor/lib/net/client.h"

enum { PROBE_SECONDS = 5, IDLE_MS = 5000 };

static bool seems_abandoned(const struct stream *stream)
{
	return stream->is_client && stream->ended && !stream->broken && stream->in.length == 0 &&
	       stream->out.length == 0 && loop_now() - stream->last_use >= IDLE_MS;
}

static bool abort_longest_idle(void)
{
	struct stream *chosen = NULL;

	for (struct stream *each = NULL; (each = stream_next(each));)
		if (seems_abandoned(each) && (!chosen || each->last_use < chosen->last_use))
			chosen = each;
	if (chosen)
		stream_abort(chosen);
	return chosen;
}

/* A Unix socket ignores the options, and needs none: it tells a close from a half-close. */
struct stream *client_open(int fd)
{
	struct stream *stream = stream_open(fd);
	int on = 1, seconds = PROBE_SECONDS;

	setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof(seconds));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
	stream->is_client = true;
	loop_when_short(abort_longest_idle);
	return stream;
}
