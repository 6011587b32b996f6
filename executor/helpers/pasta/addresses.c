/*
 * Gives the tap its addresses and routes before pasta is there, so that the command need not wait.
 * Its first packets do: the kernel keeps them until the gateway says where it is.
 */
#include <arpa/inet.h>
#include <net/if.h>

#include "executor/helpers/pasta/pasta.h"

#define RETRANSMIT_AFTER_MS 2
#define ASK_EVERY_MS 10 /* the kernel's shortest */

static const struct family {
	uint8_t number, prefix_length;
	size_t size;
	const char *name, *address, *gateway, *neighbours;
} families[] = {
	{ AF_INET, 24, sizeof(struct in_addr), "IPv4", ADDRESS_IPV4, GATEWAY_IPV4, "arp_cache" },
	{ AF_INET6, 64, sizeof(struct in6_addr), "IPv6", ADDRESS_IPV6, GATEWAY_IPV6,
	  "ndisc_cache" },
};

static struct families given;

static bool is_given(const struct family *family)
{
	return family->number == AF_INET ? given.ipv4 : given.ipv6;
}

static void put_address(union netlink_request *request, uint16_t type, const struct family *family,
			const char *text)
{
	struct in6_addr bytes;

	inet_pton(family->number, text, &bytes);
	mnl_attr_put(&request->header, type, family->size, &bytes);
}

static bool bring_up(int mtu)
{
	union netlink_request request = { 0 };
	struct ifinfomsg *link = netlink_begin(&request, RTM_NEWLINK, 0, sizeof(*link));

	link->ifi_index = (int)tap_index();
	link->ifi_flags = link->ifi_change = IFF_UP;
	mnl_attr_put_u32(&request.header, IFLA_MTU, (uint32_t)mtu);
	return tap_ask(&request, NULL, NULL);
}

/* `action` is RTM_NEWADDR or RTM_DELADDR. */
static bool change_address(uint16_t action, const struct family *family)
{
	union netlink_request request = { 0 };
	struct ifaddrmsg *address = netlink_begin(&request, action, 0, sizeof(*address));

	*address = (struct ifaddrmsg){ .ifa_family = family->number,
				       .ifa_prefixlen = family->prefix_length,
				       .ifa_flags = IFA_F_NODAD,
				       .ifa_index = tap_index() };
	put_address(&request, IFA_LOCAL, family, family->address);
	return tap_ask(&request, NULL, NULL);
}

/*
 * pasta drops what the host's socket has no room for, and says nothing. At the usual 200 ms before
 * sending again, a fast upload would do little but wait. Reno, which every kernel has, does not
 * pace what only crosses to another process.
 */
static bool change_default_route(uint16_t action, const struct family *family)
{
	union netlink_request request = { 0 };
	uint16_t flags = action == RTM_NEWROUTE ? NLM_F_CREATE : 0;
	struct rtmsg *route = netlink_begin(&request, action, flags, sizeof(*route));
	struct nlattr *metrics;

	*route = (struct rtmsg){ .rtm_family = family->number,
				 .rtm_table = RT_TABLE_MAIN,
				 .rtm_protocol = RTPROT_STATIC,
				 .rtm_type = RTN_UNICAST };
	put_address(&request, RTA_GATEWAY, family, family->gateway);
	mnl_attr_put_u32(&request.header, RTA_OIF, tap_index());
	metrics = mnl_attr_nest_start(&request.header, RTA_METRICS);
	mnl_attr_put_u32(&request.header, RTAX_LOCK, 1 << RTAX_RTO_MIN);
	mnl_attr_put_u32(&request.header, RTAX_RTO_MIN, RETRANSMIT_AFTER_MS);
	mnl_attr_put_strz(&request.header, RTAX_CC_ALGO, "reno");
	mnl_attr_nest_end(&request.header, metrics);
	return tap_ask(&request, NULL, NULL);
}

void addresses_give(struct families wanted, int mtu)
{
	given = wanted;
	if (!bring_up(mtu))
		die("cannot bring " TAP_NAME " up: %m; run `snugc doctor`");
	FOR_ITEMS (family, families, ARRAY_LEN(families))
		if (is_given(family) && (!change_address(RTM_NEWADDR, family) ||
					 !change_default_route(RTM_NEWROUTE, family)))
			die("cannot give the sandbox %s: %m; run `snugc doctor`", family->name);
}

void addresses_keep_to_ipv4(void)
{
	const struct family *ipv4 = &families[0], *ipv6 = &families[1];

	if (!change_default_route(RTM_DELROUTE, ipv6) || !change_address(RTM_DELADDR, ipv6) ||
	    (!given.ipv4 &&
	     (!change_address(RTM_NEWADDR, ipv4) || !change_default_route(RTM_NEWROUTE, ipv4))))
		die("cannot change the sandbox to IPv4: %m; run `snugc doctor`");
	given = (struct families){ .ipv4 = true };
}

static bool set_patience(const struct family *family, uint32_t questions)
{
	union netlink_request request = { 0 };
	struct ndtmsg *table = netlink_begin(&request, RTM_SETNEIGHTBL, 0, sizeof(*table));
	struct nlattr *parameters;

	table->ndtm_family = family->number;
	mnl_attr_put_strz(&request.header, NDTA_NAME, family->neighbours);
	parameters = mnl_attr_nest_start(&request.header, NDTA_PARMS);
	mnl_attr_put_u32(&request.header, NDTPA_IFINDEX, tap_index());
	mnl_attr_put_u64(&request.header, NDTPA_RETRANS_TIME, ASK_EVERY_MS);
	mnl_attr_put_u32(&request.header, NDTPA_MCAST_PROBES, questions);
	mnl_attr_put_u32(&request.header, NDTPA_MCAST_REPROBES, questions);
	mnl_attr_nest_end(&request.header, parameters);
	return tap_ask(&request, NULL, NULL);
}

void gateway_allow(long long milliseconds)
{
	FOR_ITEMS (family, families, ARRAY_LEN(families))
		if (is_given(family) &&
		    !set_patience(family, (uint32_t)(milliseconds / ASK_EVERY_MS)))
			die("cannot make packets wait for pasta: %m; run `snugc doctor`");
}

static int note_neighbour(const struct nlmsghdr *message, void *was_sought)
{
	const struct ndmsg *neighbour = mnl_nlmsg_get_payload(message);

	/* The loopback and multicast need no asking. */
	*(bool *)was_sought |= !(neighbour->ndm_state & NUD_NOARP);
	return MNL_CB_OK;
}

bool gateway_was_sought(void)
{
	union netlink_request request = { 0 };
	bool was_sought = false;

	netlink_begin(&request, RTM_GETNEIGH, NLM_F_DUMP, sizeof(struct ndmsg));
	return tap_ask(&request, note_neighbour, &was_sought) && was_sought;
}
