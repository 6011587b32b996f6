/*
 * A socket belongs to the network in which it was made. The monitor stays in the host's, and has
 * this child make those that it needs in the sandbox's. The child reads nothing from the sandbox,
 * which is also why it, and not the monitor, may connect to a Unix socket.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/net/netlink.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

#define LOOPBACK_INDEX 1
#define SOCKET_FLAGS (SOCK_CLOEXEC | SOCK_NONBLOCK)

static int raw_socket = -1; /* it takes a capability, so it is made beforehand */

/* On loopback, all of an IPv4 address's network becomes local. */
static void add_to_loopback(const struct mnl_socket *netlink, const struct host *address,
			    uint8_t prefix)
{
	bool four = IN6_IS_ADDR_V4MAPPED(&address->address);
	size_t size = four ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	union netlink_request request = { 0 };
	struct ifaddrmsg *body = netlink_begin(&request, RTM_NEWADDR, NLM_F_CREATE, sizeof(*body));

	*body = (struct ifaddrmsg){ four ? AF_INET : AF_INET6, prefix, IFA_F_NODAD, 0,
				    LOOPBACK_INDEX };
	mnl_attr_put(&request.header, IFA_LOCAL, size,
		     address->address.s6_addr + sizeof(struct in6_addr) - size);
	if (!netlink_ask(netlink, &request, NULL, NULL) && errno != EEXIST)
		die("cannot give the sandbox the address %s: %m; run `snugc doctor`, or take the "
		    "address out of the profile",
		    address->name);
}

static void add_loopback_addresses(const struct host_list *list)
{
	struct mnl_socket *netlink = netlink_open(0);
	struct host own;

	if (!netlink)
		die("cannot open a routing socket: %m; run `snugc doctor`");
	host_parse(GATEWAY_ADDRESS, &own);
	add_to_loopback(netlink, &own, GATEWAY_PREFIX);
	FOR_ITEMS (host, list->hosts, list->count)
		if (host->kind == HOST_ADDRESS && !address_is_loopback(&host->address))
			add_to_loopback(netlink, host,
					IN6_IS_ADDR_V4MAPPED(&host->address) ? 32 : 128);
	mnl_socket_close(netlink);
}

/* The path is relative, since that of the state directory may be too long for a socket's. */
static struct sockaddr_un locate_asker(const json_t *variables)
{
	AUTO_FREE char *name = ask_socket_name(variable(variables, "store"));
	const char *state = variable(variables, "state");
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (!make_directories(state) || chdir(state) < 0)
		die("cannot enter %s, where `snugc ask` listens: %m; correct its owner or mode",
		    state);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", name);
	return address;
}

static int make_socket(uint8_t request, const struct sockaddr_un *asker)
{
	int fd;

	if (request == BROKER_RAW_TCP4) {
		fd = raw_socket;
		raw_socket = -1;
		return fd;
	}
	if (request != BROKER_ASKER)
		return socket(request == BROKER_TCP6 ? AF_INET6 : AF_INET,
			      (request == BROKER_UDP4 ? SOCK_DGRAM : SOCK_STREAM) | SOCKET_FLAGS,
			      0);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
	if (connect(fd, (const struct sockaddr *)asker, sizeof(*asker)) < 0)
		close_fd(&fd);
	return fd;
}

void broker_run(const struct service *service, const struct host_list *addresses, bool may_ask)
{
	struct sockaddr_un asker = { 0 };
	uint8_t request;

	if (may_ask)
		asker = locate_asker(service->variables);
	service_enter_network(service);
	add_loopback_addresses(addresses);
	raw_socket = socket(AF_INET, SOCK_RAW | SOCKET_FLAGS, IPPROTO_TCP);
	child_confine(CONFINE_INET | (may_ask ? CONFINE_UNIX : 0));
	while (read(CHILD_ORDERS_FD, &request, 1) == 1) {
		AUTO_CLOSE int fd = make_socket(request, &asker);
		struct packet answer;

		packet_fill(&answer, fd < 0 ? errno : 0, NULL, "");
		/* With no answer, the monitor would wait for ever. */
		if (!packet_send(CHILD_ORDERS_FD, &answer, &fd, 1) && errno != EPIPE)
			die("cannot pass a socket on: %m; the sandbox is offline, so start it again");
	}
	_exit(0);
}
