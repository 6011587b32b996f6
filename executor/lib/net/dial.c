#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/dial.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/util/util.h"

struct dial {
	int client;
	struct stream *server;
	struct sockaddr_storage addresses[DIAL_MAX_ADDRESSES];
	size_t count, tried;
};

static void advance(void *data)
{
	static const struct linger reset = { .l_onoff = 1 };
	struct dial *dial = data;

	if (dial->server && !stream_flush(dial->server))
		return;
	if (dial->server && !dial->server->broken) {
		relay_start(stream_open(dial->client), dial->server);
		free(dial);
		return;
	}
	stream_close(dial->server);
	while (dial->tried < dial->count) {
		dial->server =
			stream_connect(&dial->addresses[dial->tried++], sizeof(dial->addresses[0]));
		if (dial->server) {
			loop_watch(dial->server->fd, advance, dial);
			return;
		}
	}
	setsockopt(dial->client, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	loop_close(dial->client);
	free(dial);
}

void dial_and_relay(int client, const struct sockaddr_storage *addresses, size_t count)
{
	struct dial *dial = allocate(1, sizeof(*dial));

	dial->client = client;
	dial->count = count < DIAL_MAX_ADDRESSES ? count : DIAL_MAX_ADDRESSES;
	memcpy(dial->addresses, addresses, dial->count * sizeof(*addresses));
	advance(dial);
}
