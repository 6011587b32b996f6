#include <string.h>

#include "executor/helpers/pasta/pasta.h"

static size_t address_size(uint8_t family)
{
	return family == AF_INET ? 4 : family == AF_INET6 ? 16 : 0;
}

static bool find_address(const struct nlmsghdr *message, size_t body_size, uint16_t type,
			 struct prefix *prefix)
{
	const char *end = mnl_nlmsg_get_payload_tail(message);
	size_t size = address_size(prefix->family);

	for (const struct nlattr *attribute = mnl_nlmsg_get_payload_offset(message, body_size);
	     mnl_attr_ok(attribute, (int)(end - (const char *)attribute));
	     attribute = mnl_attr_next(attribute))
		if (mnl_attr_get_type(attribute) == type &&
		    mnl_attr_get_payload_len(attribute) == size) {
			memcpy(prefix->bytes, mnl_attr_get_payload(attribute), size);
			return true;
		}
	return false;
}

/* Local routes cover more than addresses do: 10.0.0.1/8 on lo makes all of 10/8 the host's. */
static enum route_news read_route(const struct nlmsghdr *message, struct prefix *prefix)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*route) ||
	    !address_size(route->rtm_family) ||
	    route->rtm_dst_len > 8 * address_size(route->rtm_family))
		return ROUTE_OTHER;
	/* A catch-all in a table of its own is a transparent proxy's, for marked packets. */
	if (route->rtm_dst_len == 0 && route->rtm_table != RT_TABLE_LOCAL &&
	    route->rtm_table != RT_TABLE_MAIN)
		return ROUTE_OTHER;
	*prefix = (struct prefix){ .family = route->rtm_family, .length = route->rtm_dst_len };
	if (route->rtm_type == RTN_UNICAST && prefix->length == 0)
		return ROUTE_DEFAULT;
	if (route->rtm_type != RTN_LOCAL && route->rtm_type != RTN_ANYCAST &&
	    route->rtm_type != RTN_BROADCAST)
		return ROUTE_OTHER;
	if (prefix->length == 0 || find_address(message, sizeof(*route), RTA_DST, prefix))
		return ROUTE_OWN;
	return ROUTE_OTHER;
}

/* An IPv6 address is announced a second or so before it gets its route and starts to work. */
static enum route_news read_address(const struct nlmsghdr *message, struct prefix *prefix)
{
	const struct ifaddrmsg *address = mnl_nlmsg_get_payload(message);

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*address) ||
	    address->ifa_family != AF_INET6)
		return ROUTE_OTHER;
	*prefix = (struct prefix){ .family = AF_INET6, .length = 128 };
	if (find_address(message, sizeof(*address), IFA_LOCAL, prefix) ||
	    find_address(message, sizeof(*address), IFA_ADDRESS, prefix))
		return ROUTE_OWN;
	return ROUTE_OTHER;
}

enum route_news route_read(const struct nlmsghdr *message, struct prefix *prefix)
{
	if (message->nlmsg_type == RTM_NEWROUTE)
		return read_route(message, prefix);
	if (message->nlmsg_type == RTM_NEWADDR)
		return read_address(message, prefix);
	return ROUTE_OTHER;
}
