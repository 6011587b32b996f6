/* A connection to an address that the sandbox takes for its own comes to the parser. */
#include <errno.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/net/netlink.h"

#define LOOPBACK_INDEX 1

/* On loopback, all of an IPv4 address's network becomes local. */
static bool add_address(const struct mnl_socket *netlink, const struct host *address,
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
	return netlink_ask(netlink, &request, NULL, NULL) || errno == EEXIST;
}

static bool add_local_route(const struct mnl_socket *netlink, const struct host *range)
{
	bool four = IN6_IS_ADDR_V4MAPPED(&range->address);
	size_t size = four ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	size_t skipped = sizeof(struct in6_addr) - size;
	union netlink_request request = { 0 };
	struct rtmsg *body = netlink_begin(&request, RTM_NEWROUTE, NLM_F_CREATE, sizeof(*body));

	*body = (struct rtmsg){ .rtm_family = four ? AF_INET : AF_INET6,
				.rtm_dst_len = (uint8_t)(range->bits - 8 * skipped),
				.rtm_table = RT_TABLE_LOCAL,
				.rtm_protocol = RTPROT_STATIC,
				.rtm_scope = RT_SCOPE_HOST,
				.rtm_type = RTN_LOCAL };
	mnl_attr_put(&request.header, RTA_DST, size, range->address.s6_addr + skipped);
	mnl_attr_put_u32(&request.header, RTA_OIF, LOOPBACK_INDEX);
	return netlink_ask(netlink, &request, NULL, NULL) || errno == EEXIST;
}

bool loopback_add(const struct mnl_socket *netlink, const struct host *rule)
{
	if (rule->kind == HOST_RANGE)
		return add_local_route(netlink, rule);
	if (rule->kind != HOST_ADDRESS || address_is_loopback(&rule->address))
		return true;
	return add_address(netlink, rule, IN6_IS_ADDR_V4MAPPED(&rule->address) ? 32 : 128);
}

bool loopback_add_gateways(const struct mnl_socket *netlink)
{
	struct host own;

	host_parse(GATEWAY_ADDRESS, &own);
	return add_address(netlink, &own, GATEWAY_PREFIX);
}
