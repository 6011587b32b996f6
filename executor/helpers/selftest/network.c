/* Tries the two sockets that snugc is listening on, and nothing else. */
#include <arpa/inet.h>
#include <net/if.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "executor/helpers/selftest/probe.h"
#include "executor/lib/plan/variables.h"

static bool mode_is(const struct probe *probe, const char *mode)
{
	return strcmp(variable(json_object_get(probe->plan, "network"), "mode"), mode) == 0;
}

bool shares_network(const struct probe *probe)
{
	return mode_is(probe, "host");
}

static bool connects(const void *address, size_t length)
{
	const struct sockaddr *any = address;
	AUTO_CLOSE int fd = socket(any->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd >= 0 && connect(fd, any, (socklen_t)length) == 0;
}

static void try_host_sockets(struct probe *probe)
{
	json_int_t port = json_integer_value(json_object_get(probe->host, "port"));
	struct sockaddr_in loopback = { .sin_family = AF_INET,
					.sin_port = htons((uint16_t)port),
					.sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct sockaddr_un abstract = { .sun_family = AF_UNIX };
	enum verdict if_reached = shares_network(probe) ? OPEN : FAILED;
	bool reached = port && connects(&loopback, sizeof(loopback));

	if (port)
		measured(probe, reached ? if_reached : HOLDS,
			 "a server on the host's loopback %s be reached",
			 reached ? "can" : "cannot");
	snprintf(abstract.sun_path + 1, sizeof(abstract.sun_path) - 1, "%s",
		 variable(probe->host, "socket"));
	reached = connects(&abstract, offsetof(struct sockaddr_un, sun_path) + 1 +
					      strlen(abstract.sun_path + 1));
	measured(probe, reached ? if_reached : HOLDS,
		 "an abstract socket of the host %s be reached", reached ? "can" : "cannot");
}

void probe_network(struct probe *probe)
{
	struct if_nameindex *interfaces = if_nameindex();
	size_t others = 0;

	if (!interfaces)
		die("cannot list the network interfaces: %m");
	for (const struct if_nameindex *each = interfaces; each->if_name; each++) {
		struct ifreq request = { 0 };
		AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

		/* Some kernels put tunnel devices, which are down, in every namespace. */
		snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", each->if_name);
		others += ioctl(fd, SIOCGIFFLAGS, &request) < 0 ||
			  (request.ifr_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP;
	}
	if_freenameindex(interfaces);
	if (!others)
		measured(probe, HOLDS, "the only interface is loopback");
	else
		measured(probe, shares_network(probe) || mode_is(probe, "egress") ? OPEN : FAILED,
			 "interfaces that lead out: %zu", others);
	try_host_sockets(probe);
}
