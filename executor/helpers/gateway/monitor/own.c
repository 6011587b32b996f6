/* Whether an address is this machine's own. */
#include <errno.h>
#include <ifaddrs.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/net/netlink.h"

static int note_route_type(const struct nlmsghdr *message, void *type)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);

	*(uint8_t *)type = route->rtm_type;
	return MNL_CB_OK;
}

/* What the kernel answers for an address with no route, or with one that refuses packets. */
static bool means_unroutable(int error)
{
	return error == ENETUNREACH || error == EHOSTUNREACH || error == EACCES ||
	       error == EINVAL || error == EOPNOTSUPP;
}

/* Routes cover more than addresses do: 192.0.2.1/24 on lo makes that whole network the host's. */
static int is_routed_here(const struct in6_addr *address)
{
	bool four = IN6_IS_ADDR_V4MAPPED(address);
	size_t size = four ? sizeof(struct in_addr) : sizeof(*address);
	struct mnl_socket *netlink = netlink_open(0);
	union netlink_request request = { 0 };
	struct rtmsg *route = netlink_begin(&request, RTM_GETROUTE, 0, sizeof(*route));
	uint8_t type = RTN_UNSPEC;
	bool answered;

	if (!netlink)
		return -1;
	route->rtm_family = four ? AF_INET : AF_INET6;
	route->rtm_dst_len = (uint8_t)(8 * size);
	mnl_attr_put(&request.header, RTA_DST, size, address->s6_addr + sizeof(*address) - size);
	answered =
		netlink_ask(netlink, &request, note_route_type, &type) || means_unroutable(errno);
	mnl_socket_close(netlink);
	if (!answered)
		return -1;
	return type == RTN_LOCAL || type == RTN_ANYCAST;
}

int is_hosts_own(const struct ifaddrs *own, const struct host *address)
{
	struct host plain = host_beyond_nat64(address);

	for (; own; own = own->ifa_next)
		if (own->ifa_addr &&
		    (own->ifa_addr->sa_family == AF_INET || own->ifa_addr->sa_family == AF_INET6) &&
		    strcmp(host_from_socket(own->ifa_addr).name, plain.name) == 0)
			return 1;
	return is_routed_here(&plain.address);
}
