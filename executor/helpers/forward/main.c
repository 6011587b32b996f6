/* Carries TCP connections from one loopback to another, for `host_ports` and `publish`. */
#include <netinet/in.h>
#include <stdint.h>
#include <string.h>

#include "executor/lib/net/dial.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

/* A server on "localhost" may have bound either family, so both are tried: the client's first. */
struct destination {
	struct sockaddr_storage addresses[2];
};

static enum sandbox_side side;

static void forward(int client, void *data)
{
	const struct destination *destination = data;

	dial_and_relay(client, destination->addresses, ARRAY_LEN(destination->addresses), side);
}

static void set_destination(struct destination *destination, uint16_t port, bool ipv6_first)
{
	struct sockaddr_in four = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	struct sockaddr_in6 six = { AF_INET6, htons(port), 0, IN6ADDR_LOOPBACK_INIT, 0 };

	memcpy(&destination->addresses[ipv6_first], &four, sizeof(four));
	memcpy(&destination->addresses[!ipv6_first], &six, sizeof(six));
}

/* `ports` maps a listening port to the one that is dialled, where the two differ. */
static void serve(int listener, json_t *entry, const json_t *ports, struct destination *destination)
{
	AUTO_FREE char *name = NULL;
	const char *address;
	json_int_t port;

	if (json_unpack(entry, "{sI ss}", "tcp", &port, "address", &address) < 0)
		die("only TCP ports can be forwarded; compile the plan again");
	name = format("%" JSON_INTEGER_FORMAT, port);
	if (json_object_get(ports, name))
		port = json_integer_value(json_object_get(ports, name));
	if (port < 1 || port > UINT16_MAX)
		die("the plan forwards port %s to no port; compile the plan again", name);
	set_destination(destination, (uint16_t)port, strchr(address, ':'));
	loop_accept(listener, forward, destination);
}

/* In the host's network, either end may be a process that outlasts the run. */
static enum sandbox_side find_side(const struct service *service, bool to_sandbox)
{
	if (text_is(member(service->plan, "network"), "mode", "host"))
		return SANDBOX_IS_NEITHER;
	return to_sandbox ? SANDBOX_IS_SERVER : SANDBOX_IS_CLIENT;
}

int main(void)
{
	struct service service;
	struct destination *destinations;
	json_t *ports = NULL;
	const char *to;

	service_open(&service);
	if (json_unpack(service.config, "{ss s?o !}", "to", &to, "ports", &ports) < 0 ||
	    (strcmp(to, "sandbox") != 0 && strcmp(to, "host") != 0))
		die("cannot understand the plan's config; compile the plan again");
	if (strcmp(to, "sandbox") == 0)
		service_enter_network(&service);
	side = find_side(&service, strcmp(to, "sandbox") == 0);
	destinations = allocate(service.socket_count, sizeof(*destinations));
	for (size_t i = 0; i < service.socket_count; i++)
		serve(service.sockets[i], json_array_get(service.listen, i), ports,
		      &destinations[i]);
	confine(CONFINE_INET);
	loop_end_on(SERVICE_CONTROL_FD);
	service_ready(&service);
	loop_serve();
	drain_streams(SERVICE_CONTROL_FD);
	return 0;
}
