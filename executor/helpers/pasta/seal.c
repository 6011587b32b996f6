/*
 * pasta dials whatever address a packet names, the host's own among them. So each of those gets a
 * `local` route on the tap, which turns the packet back before it leaves. Routes that prohibit
 * would not do: a socket that is bound to the device passes them by.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>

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

static int host_routes = -1, host_changes = -1;
static bool tap_is_up, tap_has_ipv6, host_has_ipv6_route;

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

/* Acts on one datagram. Returns ROUTE_OTHER if there may be more. */
static enum route_news receive(int fd)
{
	static uint8_t bytes[64 << 10];
	ssize_t length = recv(fd, bytes, sizeof(bytes), 0);
	struct reader messages = { bytes, (size_t)length };
	struct prefix prefix;

	if (length <= 0)
		return ROUTE_FAILED;
	while (messages.left) {
		enum route_news news = route_read(&messages, &prefix);

		if (news == ROUTE_OWN)
			seal(&prefix);
		else if (news == ROUTE_DEFAULT)
			host_has_ipv6_route |= prefix.family == AF_INET6;
		else if (news != ROUTE_OTHER)
			return news;
	}
	return ROUTE_OTHER;
}

static void read_host_routes(void)
{
	struct {
		struct nlmsghdr header;
		struct rtmsg route;
	} request = { .header = { sizeof(request), RTM_GETROUTE, NLM_F_REQUEST | NLM_F_DUMP, 0,
				  0 } };
	enum route_news news = ROUTE_FAILED;

	if (send(host_routes, &request, sizeof(request), 0) > 0)
		while ((news = receive(host_routes)) == ROUTE_OTHER)
			continue;
	if (news != ROUTE_END)
		die("cannot list the host's addresses: %m; the sandbox is offline, so start it again");
}

static void follow_host(void *unused)
{
	bool lost = false;

	(void)unused;
	for (;;) {
		if (receive(host_changes) != ROUTE_FAILED)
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

bool seal_survey(void)
{
	host_changes = netlink_open(RTMGRP_IPV4_ROUTE | RTMGRP_IPV6_ROUTE | RTMGRP_IPV6_IFADDR);
	host_routes = netlink_open(0);
	read_host_routes();
	return host_has_ipv6_route;
}

void seal_apply(bool ipv6)
{
	tap_is_up = true;
	tap_has_ipv6 = ipv6;
	for (size_t i = 0; i < ARRAY_LEN(always_sealed); i++)
		seal(&always_sealed[i]);
	read_host_routes();
	loop_watch(host_changes, follow_host, NULL);
}
