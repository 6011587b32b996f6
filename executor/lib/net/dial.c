#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/client.h"
#include "executor/lib/net/dial.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/util/util.h"

struct dial {
	struct stream *client, *server;
	enum sandbox_side side;
	struct sockaddr_storage addresses[DIAL_MAX_ADDRESSES];
	size_t count, tried;
};

static void advance(void *data)
{
	struct dial *dial = data;

	/* This shows whether a client that waits has anything to deliver. */
	while (stream_fill(dial->client, STREAM_CHUNK))
		continue;
	if (dial->server && !stream_flush(dial->server))
		return;
	if (dial->server && !dial->server->broken) {
		dial->server->in_sandbox = dial->side == SANDBOX_IS_SERVER;
		relay_start(dial->client, dial->server);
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
	stream_reset_on_close(dial->client);
	stream_close(dial->client);
	free(dial);
}

void dial_and_relay(int client, const struct sockaddr_storage *addresses, size_t count,
		    enum sandbox_side side)
{
	struct dial *dial = allocate(1, sizeof(*dial));

	dial->client = client_open(client);
	dial->client->in_sandbox = side == SANDBOX_IS_CLIENT;
	dial->side = side;
	dial->count = count < DIAL_MAX_ADDRESSES ? count : DIAL_MAX_ADDRESSES;
	memcpy(dial->addresses, addresses, dial->count * sizeof(*addresses));
	loop_watch(client, advance, dial);
	advance(dial);
}
