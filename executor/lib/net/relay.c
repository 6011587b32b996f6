#include <stdlib.h>

#include "executor/lib/net/relay.h"
#include "executor/lib/util/util.h"

struct relay {
	struct stream *one, *other;
};

static bool takes_no_more(const struct stream *stream)
{
	return stream->finished || stream->broken;
}

static void pump(void *data)
{
	struct relay *relay = data;
	bool changed = true;

	for (size_t round = 0; changed && round < RELAY_ROUNDS; round++) {
		changed = stream_pass(relay->one, relay->other);
		changed |= stream_pass(relay->other, relay->one);
	}
	if (takes_no_more(relay->one) && takes_no_more(relay->other)) {
		stream_close(relay->one);
		stream_close(relay->other);
		free(relay);
	} else if (changed) {
		loop_wake(relay->one->fd, 0);
	}
}

void relay_start(struct stream *one, struct stream *other)
{
	struct relay *relay = allocate(1, sizeof(*relay));

	*relay = (struct relay){ one, other };
	loop_watch(one->fd, pump, relay);
	loop_watch(other->fd, pump, relay);
}
