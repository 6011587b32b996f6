/*
 * A socket belongs to the network in which it was made. The monitor stays in the host's, and has
 * this child make those that it needs in the sandbox's. The child reads nothing from the sandbox.
 */
#include <errno.h>
#include <unistd.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/net/netlink.h"
#include "executor/lib/service/confine.h"

#define SOCKET_FLAGS (SOCK_CLOEXEC | SOCK_NONBLOCK)

/* These take a capability, so they are made beforehand. */
static int raw_socket = -1;
static struct mnl_socket *routing;

static void add_loopback_addresses(const struct host_list *list)
{
	routing = netlink_open(0);
	if (!routing || !loopback_add_gateways(routing))
		die("cannot give the sandbox the gateway's addresses: %m; run `snugc doctor`");
	FOR_ITEMS (host, list->hosts, list->count)
		if (!loopback_add(routing, host))
			die("cannot give the sandbox the address %s: %m; run `snugc doctor`, or take "
			    "the address out of the profile",
			    host->name);
}

static int make_socket(uint8_t request)
{
	int fd = raw_socket;

	if (request == BROKER_ROUTING)
		return dup(mnl_socket_get_fd(routing));
	if (request != BROKER_RAW_TCP4)
		return socket(request == BROKER_TCP6 ? AF_INET6 : AF_INET,
			      (request == BROKER_UDP4 ? SOCK_DGRAM : SOCK_STREAM) | SOCKET_FLAGS,
			      0);
	raw_socket = -1;
	return fd;
}

void broker_run(const struct service *service, const struct host_list *addresses)
{
	uint8_t request;

	service_enter_network(service);
	add_loopback_addresses(addresses);
	raw_socket = socket(AF_INET, SOCK_RAW | SOCKET_FLAGS, IPPROTO_TCP);
	child_confine(CONFINE_INET);
	while (read(CHILD_ORDERS_FD, &request, 1) == 1) {
		AUTO_CLOSE int fd = make_socket(request);
		struct packet answer;

		packet_fill(&answer, fd < 0 ? errno : 0, NULL, "");
		/* With no answer, the monitor would wait for ever. */
		if (!packet_send(CHILD_ORDERS_FD, &answer, &fd, 1) && errno != EPIPE)
			die("cannot pass a socket on: %m; the sandbox is offline, so start it again");
	}
	_exit(0);
}
