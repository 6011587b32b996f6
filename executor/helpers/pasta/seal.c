/*
 * pasta dials whatever address a packet names, the host's own among them. So each of those gets a
 * `local` route on the tap, which turns the packet back before it leaves. Routes that prohibit
 * would not do: a socket that is bound to the device passes them by.
 */
#include <arpa/inet.h>
#include <errno.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/net/loop.h"

/* clang-format off */
static const struct prefix always_sealed[] = {
	{ AF_INET, 8, { 127 } },
	{ AF_INET6, 128, { [15] = 1 } },
	{ AF_INET6, 80, { 0 } },	  /* "::", and IPv4 addresses in IPv6's form */
	{ AF_INET, 16, { 169, 254 } },	  /* link-local, where a cloud serves credentials */
	{ AF_INET6, 10, { 0xfe, 0x80 } }, /* link-local */
	{ AF_INET6, 8, { 0xff } },	  /* multicast, to which the host listens too */
};
/* clang-format on */

static struct mnl_socket *host_routes, *host_changes;
static bool tap_is_up, tap_has_ipv6;
static struct families routed; /* those in which the host has a default route */

/* Failure ends this helper, and pasta with it. */
static void seal(const struct prefix *prefix)
{
	char text[INET6_ADDRSTRLEN];

	if (!tap_is_up || (prefix->family == AF_INET6 && !tap_has_ipv6) || tap_turn_back(prefix))
		return;
	die("cannot keep the host's address %s from the sandbox: %m; the sandbox is offline, so "
	    "start it again",
	    inet_ntop(prefix->family, prefix->bytes, text, sizeof(text)));
}

static int take_news(const struct nlmsghdr *message, void *unused)
{
	struct prefix prefix;
	enum route_news news = route_read(message, &prefix);

	(void)unused;
	if (news == ROUTE_OWN)
		seal(&prefix);
	routed.ipv4 |= news == ROUTE_DEFAULT && prefix.family == AF_INET;
	routed.ipv6 |= news == ROUTE_DEFAULT && prefix.family == AF_INET6;
	return MNL_CB_OK;
}

static void read_host_routes(void)
{
	union netlink_request request = { 0 };

	netlink_begin(&request, RTM_GETROUTE, NLM_F_DUMP, sizeof(struct rtmsg));
	if (!netlink_ask(host_routes, &request, take_news, NULL))
		die("cannot list the host's addresses: %m; the sandbox is offline, so start it again");
}

int seal_news(void)
{
	return mnl_socket_get_fd(host_changes);
}

void seal_follow_host(void *unused)
{
	bool lost = false;

	(void)unused;
	for (;;) {
		if (netlink_receive(host_changes, take_news, NULL) != MNL_CB_ERROR)
			continue;
		if (errno == EAGAIN)
			break;
		if (errno != ENOBUFS)
			die("cannot follow the host's addresses: %m; the sandbox is offline, so start "
			    "it again");
		lost = true;
	}
	/* Only once the queue is empty does the kernel report the next loss. */
	if (lost)
		read_host_routes();
}

struct families seal_survey(void)
{
	host_changes = netlink_open(RTMGRP_IPV4_ROUTE | RTMGRP_IPV6_ROUTE | RTMGRP_IPV6_IFADDR);
	host_routes = netlink_open(0);
	if (!host_changes || !host_routes)
		die("cannot open a routing socket: %m; run `snugc doctor`");
	read_host_routes();
	/* A host that is offline gives IPv4, which works once it is not. */
	return (struct families){ routed.ipv4 || !routed.ipv6, routed.ipv6 };
}

void seal_apply(bool ipv6)
{
	tap_is_up = true;
	tap_has_ipv6 = ipv6;
	for (size_t i = 0; i < ARRAY_LEN(always_sealed); i++)
		seal(&always_sealed[i]);
	read_host_routes();
	loop_watch(seal_news(), seal_follow_host, NULL);
}
