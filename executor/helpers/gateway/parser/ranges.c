/*
 * A range has too many addresses for a listener at each. So one listener takes its port on every
 * address, and a connection's own address says where it is going.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"

static struct host_list listening;

/* Loopback is the sandbox's own, and has no server on this port. */
static void accepted(int fd, void *unused)
{
	union socket_address place = { 0 };
	struct host dialled;
	struct stream *stray;

	(void)unused;
	getsockname(fd, &place.any, &(socklen_t){ sizeof(place) });
	dialled = host_from_socket(&place);
	if (place.any.sa_family == AF_INET)
		dialled = names_dialled_at(&place.four);
	if (dialled.kind == HOST_NAME || (!address_is_loopback(&dialled.address) &&
					  host_list_has(&listed, &dialled, host_covers_name))) {
		connection_start(fd, &dialled);
		return;
	}
	stray = stream_open(fd);
	stream_reset_on_close(stray);
	stream_close(stray);
}

static void open_port(const struct host *range, uint16_t port)
{
	struct host first = host_from_address(&range->address, port), everywhere;
	int listener;

	host_parse(IN6_IS_ADDR_V4MAPPED(&range->address) ? "0.0.0.0" : "::", &everywhere);
	everywhere.port = port;
	if (host_list_has(&listening, &everywhere, host_is))
		return;
	listener = monitor_descriptor(CALL_LISTEN_TCP, &everywhere);
	if (listener < 0) {
		free(report_failure("could not offer the range at", &first, "%s",
				    errno == EADDRINUSE ? "a server in the sandbox has that port"
							: strerror(errno)));
		return;
	}
	host_list_add(&listening, &everywhere);
	loop_accept(listener, accepted, NULL);
}

void ranges_offer(const struct host *range)
{
	open_port(range, range->port ? range->port : PORT_HTTPS);
	if (!range->port)
		open_port(range, PORT_HTTP);
}
