/* What the sandbox's network has counted: packets with no way out, and refused connections. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/host/grant_command.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

#define LARGEST_TABLE ((size_t)64 << 20)
#define MOST_PORTS_SHOWN 8
#define PORT_COUNT 65536

static char *read_table(int fd)
{
	return read_all(fd, LARGEST_TABLE, &(size_t){ 0 });
}

/* IPv4's table has two lines for each protocol: "Tcp: NAME NAME..." and "Tcp: VALUE VALUE...". */
static void add_ipv4_counters(json_t *counted, int fd)
{
	AUTO_FREE char *table = read_table(fd);

	for (char *rest = table, *names, *values;
	     (names = strsep(&rest, "\n")) && (values = strsep(&rest, "\n"));) {
		const char *protocol = strsep(&names, ":"), *name, *value;

		strsep(&values, ":");
		while ((name = strsep(&names, " ")) && (value = strsep(&values, " "))) {
			AUTO_FREE char *key = format("%s%s", protocol, name);

			if (strtol(value, NULL, 10) > 0)
				set_add(counted, key);
		}
	}
}

/* IPv6's has a line for each counter. */
static void add_ipv6_counters(json_t *counted, int fd)
{
	AUTO_FREE char *table = read_table(fd);

	for (char *rest = table, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, " \t");

		if (line && strtol(line, NULL, 10) > 0)
			set_add(counted, name);
	}
}

/* A line starts "NUMBER: ADDRESS:PORT ADDRESS:PORT STATE", and the state 0A is listening. */
static void mark_listening(bool *ports, const char *file)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *table = read_table(fd);
	char port[5], state[3];

	for (char *rest = table, *line; (line = strsep(&rest, "\n"));)
		if (sscanf(line, "%*s %*[0-9A-F]:%4[0-9A-F] %*s %2s", port, state) == 2 &&
		    strcmp(state, "0A") == 0)
			ports[strtoul(port, NULL, 16)] = true;
}

static json_t *service_named(const struct aftermath *a, const char *name)
{
	json_t *service;

	FOR_EACH (service, member(a->service.plan, "services"))
		if (text_is(service, "helper", name) || text_is(service, "name", name))
			return service;
	return NULL;
}

static void offer(const struct aftermath *a, const char *lines)
{
	offer_grant(grant_site_of(a->service.plan, a->service.variables), lines);
}

/* The counters do not say which port it was, so this lists those that the host could offer. */
static void hint_at_host_ports(const struct aftermath *a)
{
	AUTO_FREE bool *ports = allocate(PORT_COUNT, sizeof(*ports));
	AUTO_BUFFER struct buffer list = { 0 };
	size_t count = 0;
	json_t *socket;

	mark_listening(ports, "/proc/net/tcp");
	mark_listening(ports, "/proc/net/tcp6");
	FOR_EACH (socket, member(service_named(a, "host_ports"), "listen"))
		ports[number(socket, "tcp")] = false;
	FOR_EACH (socket, member(service_named(a, "publish"), "listen"))
		ports[number(socket, "tcp")] = false;
	/* Those below 1024 are the system's, and seldom meant. */
	for (size_t port = 1024; port < PORT_COUNT; port++)
		if (ports[port] && count++ < MOST_PORTS_SHOWN)
			buffer_format(&list, "%s%zu", count > 1 ? ", " : "", port);
	if (count == 0)
		return;
	warning("a connection was refused, and localhost is the sandbox's own; to reach a server "
		"on the host, add its port to host_ports (now listening: %s%s)",
		buffer_text(&list), count > MOST_PORTS_SHOWN ? " and more" : "");
	offer(a, "host_ports = [\"PORT\"]");
}

void hint_at_network(const struct aftermath *a)
{
	const json_t *network = member(a->service.plan, "network");
	bool has_list = service_named(a, "gateway"); /* with no route out, it serves only a list */
	json_auto_t *counted = json_object();

	if (text_is(network, "mode", "host"))
		return;
	add_ipv4_counters(counted, a->remains[REMAINS_IPV4_COUNTERS]);
	add_ipv6_counters(counted, a->remains[REMAINS_IPV6_COUNTERS]);
	/* With no resolv.conf, a name is asked of the loopback, where nothing listens. */
	if (text_is(network, "mode", "none") && !has_list &&
	    (member(counted, "IpOutNoRoutes") || member(counted, "Ip6OutNoRoutes") ||
	     member(counted, "UdpNoPorts"))) {
		warning("the command tried to use the network, and this sandbox has none; add -p @net, "
			"or list its hosts under allow_hosts in a profile");
		offer(a, "allow_hosts = [\"NAME\"]");
	} else if (text_is(network, "mode", "none") && member(counted, "IpOutNoRoutes")) {
		warning("the command tried to reach an address that is not allowed; add it to "
			"allow_hosts, or use -p @net");
		offer(a, "allow_hosts = [\"ADDRESS:PORT\"]");
	}
	if (member(counted, "TcpAttemptFails") && member(counted, "TcpOutRsts"))
		hint_at_host_ports(a);
}
