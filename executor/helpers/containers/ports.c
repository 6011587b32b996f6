/*
 * Published ports. A container listens in the sandbox's network, so its port is there already. A
 * second number for it is a relay within that network, such as the sandbox could run itself.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/net/dial.h"

#define MAX_PORTS 16384

struct port_relay {
	struct port_relay *next;
	int listener;
	struct sockaddr_storage loopbacks[2];
};

bool ports_add(struct judgement *judgement, const char *address, json_int_t outer, json_int_t inner,
	       const char *protocol)
{
	json_t *ports = member(judgement->record, "ports");

	if (*address && !has_word("0.0.0.0 127.0.0.1 :: ::1", address))
		return refuse(
			judgement,
			"publishing on %.80s is refused: containers share the sandbox's network, "
			"so the address would be ignored; leave it out",
			address);
	if (inner < 1 || inner > UINT16_MAX || outer < 0 || outer > UINT16_MAX ||
	    !has_word("tcp udp", protocol))
		return refuse(judgement, "a published port is tcp or udp, and from 1 to 65535");
	if (outer && outer != inner && strcmp(protocol, "udp") == 0)
		return refuse(judgement,
			      "mapping UDP port %d to another is refused: only TCP is relayed; use "
			      "%d:%d/udp",
			      (int)inner, (int)inner, (int)inner);
	if (json_array_size(ports) >= MAX_PORTS)
		return refuse(judgement, "a container can publish at most 16,384 ports");
	append(ports,
	       json_pack("{ss sI sI ss}", "IP", *address ? address : "0.0.0.0", "PrivatePort",
			 inner, "PublicPort", outer ? outer : inner, "Type", protocol));
	return true;
}

bool ports_add_named(struct judgement *judgement, const char *address, json_int_t outer,
		     const char *inner)
{
	const char *slash = strchr(inner, '/');

	return ports_add(judgement, address, outer, strtol(inner, NULL, 10),
			 slash ? slash + 1 : "tcp");
}

char *port_key(const json_t *port, const char *side)
{
	return format("%d/%s", (int)number(port, side), text_of(port, "Type"));
}

bool ports_add_exposed(struct judgement *judgement, json_t *exposed)
{
	json_auto_t *published = json_object();
	json_t *port;
	const char *name;

	FOR_EACH (port, member(judgement->record, "ports")) {
		AUTO_FREE char *key = port_key(port, "PrivatePort");

		set_add(published, key);
	}
	json_object_foreach (exposed, name, port)
		if (!member(published, name) && !ports_add_named(judgement, "", 0, name))
			return false;
	return true;
}

static struct sockaddr_storage address_of(const char *address, json_int_t port)
{
	struct sockaddr_in four = { .sin_family = AF_INET, .sin_port = htons((uint16_t)port) };
	struct sockaddr_in6 six = { .sin6_family = AF_INET6, .sin6_port = four.sin_port };
	struct sockaddr_storage either = { 0 };

	if (inet_pton(AF_INET6, address, &six.sin6_addr) == 1)
		memcpy(&either, &six, sizeof(six));
	else if (inet_pton(AF_INET, address, &four.sin_addr) == 1)
		memcpy(&either, &four, sizeof(four));
	return either;
}

/* SO_REUSEADDR passes over closed connections. For UDP it would pass over a server too. */
static int bind_port(const char *address, json_int_t port, int type)
{
	struct sockaddr_storage at = address_of(address, port);
	int fd = socket(at.ss_family, type | SOCK_CLOEXEC, 0), on = 1;

	if (fd < 0)
		return -1;
	if ((type == SOCK_STREAM &&
	     setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0) ||
	    (at.ss_family == AF_INET6 &&
	     setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on)) < 0) ||
	    bind(fd, (const struct sockaddr *)&at, sizeof(at)) < 0)
		close_fd(&fd);
	return fd;
}

static bool is_in_use(const json_t *port)
{
	AUTO_CLOSE int probe = bind_port("0.0.0.0", number(port, "PrivatePort"),
					 text_is(port, "Type", "tcp") ? SOCK_STREAM : SOCK_DGRAM);

	return probe < 0 && errno == EADDRINUSE;
}

static void relay_connection(int client, void *data)
{
	const struct port_relay *relay = data;

	dial_and_relay(client, relay->loopbacks, ARRAY_LEN(relay->loopbacks), SANDBOX_IS_NEITHER);
}

static bool open_relay(struct judgement *judgement, const json_t *port, struct port_relay **relays)
{
	json_int_t inner = number(port, "PrivatePort"), outer = number(port, "PublicPort");
	int listener = bind_port(text_of(port, "IP"), outer, SOCK_STREAM);
	struct port_relay *relay;

	if (listener < 0 || listen(listener, SOMAXCONN) < 0) {
		close_fd(&listener);
		return refuse(judgement, "cannot publish port %d: %m; choose another", (int)outer);
	}
	relay = allocate(1, sizeof(*relay));
	*relay = (struct port_relay){ *relays,
				      listener,
				      { address_of(LOOPBACK, inner), address_of("::1", inner) } };
	*relays = relay;
	loop_accept(listener, relay_connection, relay);
	return true;
}

static bool refuse_taken(struct judgement *judgement, const char *port, const char *holder)
{
	return refuse(
		judgement,
		"port %s is already allocated to %.200s: containers share the sandbox's ports, "
		"those inside them too; stop that, or have this one use another",
		port, holder);
}

static bool take_port(struct judgement *judgement, json_t *record, const json_t *port,
		      const char *side)
{
	AUTO_FREE char *key = port_key(port, side);
	json_t *holder = member(judgement->filter->ports, key);

	if (holder && holder != record)
		return refuse_taken(judgement, key, text_of(holder, "name"));
	set_member(judgement->filter->ports, key, json_incref(record));
	return true;
}

bool ports_open(struct judgement *judgement, json_t *record, struct port_relay **relays)
{
	json_t *port;

	FOR_EACH (port, member(record, "ports")) {
		bool is_relayed = number(port, "PublicPort") != number(port, "PrivatePort");

		if (!take_port(judgement, record, port, "PublicPort") ||
		    !take_port(judgement, record, port, "PrivatePort") ||
		    (is_relayed && !open_relay(judgement, port, relays)))
			return false;
	}
	return true;
}

/* Otherwise its clients would reach another server, or a relay would lead to itself. */
bool ports_are_free(struct judgement *judgement, const json_t *record)
{
	json_t *port;

	FOR_EACH (port, member(record, "ports")) {
		AUTO_FREE char *key = port_key(port, "PrivatePort");

		if (is_in_use(port))
			return refuse_taken(judgement, key, "another program");
	}
	return true;
}

void ports_close(struct filter *filter, const json_t *record, struct port_relay *relays)
{
	const char *key;
	json_t *holder;
	void *rest;

	json_object_foreach_safe (filter->ports, rest, key, holder)
		if (holder == record)
			json_object_del(filter->ports, key);
	for (struct port_relay *next; relays; relays = next) {
		next = relays->next;
		loop_close(relays->listener);
		free(relays);
	}
}
