/*
 * host_ports, publish and listen_names: single ports into or out of the sandbox, in any kind of
 * network.
 */
#include <string.h>

#include "compiler/features/ports/ports.h"
#include "compiler/profile/keys.h"

enum { FIRST_UNPRIVILEGED_PORT = 1024, MAX_DOOR_NAME = 64, MAX_DOORS = 64 };

/* A forwarding key listens on one side of its pairs of ports, and dials the other. */
static const struct direction {
	const char *key, *listens, *dials, *place;
} outward = { "host_ports", "guest", "host", "in the sandbox" },
  inward = { "publish", "host", "guest", "on the host" };

static int port_of(const struct setting *setting, const char *side)
{
	return (int)json_integer_value(json_object_get(setting->value, side));
}

static const char *port_name(struct compiler *c, const struct setting *setting, const char *side)
{
	return arena_format(&c->arena, "%d", port_of(setting, side));
}

static bool shares_network(struct compiler *c)
{
	return setting_with(c, "network", "host");
}

/* In the host's own network, a port is where it should be already. */
static bool needs_forwarding(struct compiler *c, const struct setting *setting)
{
	return !shares_network(c) || port_of(setting, "host") != port_of(setting, "guest");
}

/* Fills `taken` with the settings by the port on which they listen. */
static void take_ports(struct compiler *c, const struct direction *way, struct map *taken)
{
	FOR_SETTINGS (item, c, way->key) {
		const char *port = port_name(c, item, way->listens);
		const struct setting *rival = map_get(taken, port);

		if (!needs_forwarding(c, item))
			continue;
		if (!rival) {
			map_put(&c->arena, taken, port, (void *)item);
			continue;
		}
		diag_error(c, item->at, "port %s %s is forwarded twice", port, way->place);
		diag_hint(c, "give one of them another port, as \"HOST:GUEST\"");
		diag_note(c, rival->at, "it is also forwarded here");
	}
}

/* A forward must not lead to another forward: no server could listen there, and two could loop. */
static void refuse_chains(struct compiler *c, const struct direction *way, const struct map *taken)
{
	FOR_SETTINGS (item, c, way->key) {
		const char *port = port_name(c, item, way->dials);
		const struct setting *next = map_get(taken, port);

		if (!next || !needs_forwarding(c, item))
			continue;
		diag_error(c, item->at, "%s leads to port %s, which is forwarded itself", way->key,
			   port);
		diag_hint(c, "give one of them another port, as \"HOST:GUEST\"");
		diag_note(c, next->at, "%s takes it here", next->key->name);
	}
}

static void check_ports(struct compiler *c)
{
	struct map on_host = { 0 }, own = { 0 };
	struct map *inside = shares_network(c) ? &on_host : &own;

	take_ports(c, &outward, inside);
	take_ports(c, &inward, &on_host);
	refuse_chains(c, &inward, inside);
	if (shares_network(c))
		refuse_chains(c, &outward, &on_host);
}

/* Loopback in both families: "localhost" may mean either. */
static void add_listeners(json_t *listen, int port, const char *side)
{
	json_array_append_new(listen, json_pack("{si ss ss*}", "tcp", port, "address", "127.0.0.1",
						"side", side));
	json_array_append_new(listen, json_pack("{si ss ss* sb}", "tcp", port, "address", "::1",
						"side", side, "optional", true));
}

static void lower_forwarding(struct compiler *c, const struct direction *way)
{
	bool into_sandbox = way == &inward && !shares_network(c);
	const char *side = way == &inward || shares_network(c) ? "host" : NULL;
	json_t *listen = json_array(), *ports = json_object(), *from = NULL;

	FOR_SETTINGS (item, c, way->key) {
		if (!needs_forwarding(c, item))
			continue;
		add_listeners(listen, port_of(item, way->listens), side);
		json_object_set_new(ports, port_name(c, item, way->listens),
				    json_integer(port_of(item, way->dials)));
		from = from_union(from, item->from);
	}
	if (from)
		plan_add(c, "services",
			 json_pack("{ss ss so s{ss so}}", "helper", "forward", "name", way->key,
				   "listen", listen, "config", "to",
				   into_sandbox ? "sandbox" : "host", "ports", ports),
			 from);
}

static void open_low_ports(struct compiler *c)
{
	json_t *from = NULL;

	FOR_SETTINGS (item, c, "publish")
		if (port_of(item, "guest") < FIRST_UNPRIVILEGED_PORT && !shares_network(c))
			from = from_union(from, item->from);
	if (from)
		plan_add(c, "sysctls",
			 json_pack("{ss ss ss}", "name", "net/ipv4/ip_unprivileged_port_start",
				   "value", "0", "note", "a published port is below 1024"),
			 from);
}

static void lower_doors(struct compiler *c)
{
	json_t *listen = json_array(), *from = NULL;

	FOR_SETTINGS (item, c, "listen_names") {
		const char *name = json_string_value(item->value);

		if (strlen(name) > MAX_DOOR_NAME)
			diag_error(c, item->at, "this name is past the limit of %d characters",
				   MAX_DOOR_NAME);
		if (json_array_size(listen) == MAX_DOORS)
			diag_error(c, item->at, "listen_names is past the limit of %d", MAX_DOORS);
		json_array_append_new(listen, json_pack("{ss+ ss ss}", "unix", "/snug/door-", name,
							"to", "command", "name", name));
		from = from_union(from, item->from);
	}
	if (from)
		plan_add(c, "services", json_pack("{ss so}", "helper", "doors", "listen", listen),
			 from);
}

void lower_ports(struct compiler *c)
{
	check_ports(c);
	lower_forwarding(c, &outward);
	lower_forwarding(c, &inward);
	open_low_ports(c);
	lower_doors(c);
}
