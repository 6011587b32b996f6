/*
 * Adds the filter's records to the engine's answers. Clients depend on them: compose makes a
 * container anew unless it is shown on its networks, and Testcontainers looks up its ports.
 */
#include <string.h>

#include "executor/helpers/containers/filter.h"

/* {"80/tcp": [{"HostIp": "0.0.0.0", "HostPort": "8080"}]} */
static json_t *bindings_of(const json_t *record)
{
	json_t *bindings = json_object(), *port;

	FOR_EACH (port, member(record, "ports")) {
		AUTO_FREE char *key = port_key(port, "PrivatePort");

		if (!member(bindings, key))
			set_member(bindings, key, json_array());
		append(member(bindings, key),
		       json_pack("{ss so}", "HostIp", text_of(port, "IP"), "HostPort",
				 json_sprintf("%d", (int)number(port, "PublicPort"))));
	}
	return bindings;
}

static json_t *libpod_ports_of(const json_t *record)
{
	json_t *ports = json_array(), *port;

	FOR_EACH (port, member(record, "ports"))
		append(ports, json_pack("{ss sI sI si ss}", "host_ip", text_of(port, "IP"),
					"container_port", number(port, "PrivatePort"), "host_port",
					number(port, "PublicPort"), "range", 1, "protocol",
					text_of(port, "Type")));
	return ports;
}

static json_t *network_names_of(const json_t *record)
{
	json_t *names = json_array(), *membership;
	const char *name;

	json_object_foreach (member(record, "networks"), name, membership)
		append(names, json_string(name));
	return names;
}

void show_container(struct judgement *judgement, json_t *container)
{
	json_t *record = record_of(judgement->filter, container);
	json_t *settings = member(container, "NetworkSettings"),
	       *state = member(container, "State");

	if (!record)
		return;
	json_object_set_new(member(container, "HostConfig"), "PortBindings", bindings_of(record));
	json_object_set(settings, "Networks", member(record, "networks"));
	if (!flag(state, "Running"))
		return;
	json_object_set_new(settings, "Ports", bindings_of(record));
	if (member(member(record, "networks"), "bridge"))
		json_object_set_new(settings, "IPAddress", json_string(LOOPBACK));
	if (flag(record, "overdue"))
		json_object_set_new(member(state, "Health"), "Status", json_string("unhealthy"));
}

/* docker ends a container's status with its health, and podman does not. */
static void show_health(json_t *container, const char *health)
{
	const char *status = text_of(container, "Status");

	if (*health && !strchr(status, '('))
		json_object_set_new(container, "Status",
				    json_sprintf("%s (%s%s)", status,
						 strcmp(health, "starting") == 0 ? "health: " : "",
						 health));
}

static void show_to_docker(json_t *container, const json_t *record)
{
	json_object_set_new(container, "NetworkSettings",
			    json_pack("{sO}", "Networks", member(record, "networks")));
	if (!text_is(container, "State", "running"))
		return;
	json_object_set(container, "Ports", member(record, "ports"));
	show_health(container, text_of(record, "health"));
}

static void show_to_podman(json_t *container, const json_t *record)
{
	json_object_set_new(container, "Networks", network_names_of(record));
	json_object_set_new(container, "Ports", libpod_ports_of(record));
}

void show_containers(struct judgement *judgement, json_t *containers)
{
	json_t *container;

	FOR_EACH (container, containers) {
		json_t *record = record_of(judgement->filter, container);

		if (record && judgement->libpod)
			show_to_podman(container, record);
		else if (record)
			show_to_docker(container, record);
	}
}

void show_network(struct judgement *judgement, json_t *network)
{
	json_t *members = json_object(), *container;

	FOR_EACH (container, answer_about(judgement, ABOUT_RUNNING))
		if (member(member(record_of(judgement->filter, container), "networks"),
			   text_of(network, "Name")))
			set_member(members, text_of(container, "Id"),
				   json_pack("{sO? ss}", "Name",
					     json_array_get(member(container, "Names"), 0),
					     "IPv4Address", LOOPBACK "/8"));
	json_object_set_new(network, "Containers", members);
}
