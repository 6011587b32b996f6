/*
 * Each name in use has an address of its own in the sandbox, with a listener for each port, so
 * that a connection says where it is going and the sandbox's own ports stay free.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"

#define MAX_NAMES 512
#define ADDRESS_COUNT (1U << (32 - GATEWAY_PREFIX))

struct listener {
	int fd;
	struct host destination;
	struct name *name;
	struct listener *next;
};

struct name {
	struct host host;
	struct in_addr address;
	unsigned long long last_use; /* 0 for a free entry */
	struct listener *listeners;
	struct name *next; /* among the addresses that are allowed as such */
};

static struct name names[MAX_NAMES];
static unsigned long long uses;
static size_t listener_count;

static void accepted(int fd, void *data)
{
	struct listener *listener = data;

	listener->name->last_use = ++uses;
	connection_start(fd, &listener->destination);
}

static void open_port(struct name *name, struct host address, uint16_t port)
{
	struct listener wanted = { .destination = name->host, name, name->listeners };

	for (const struct listener *each = name->listeners; each; each = each->next)
		if (each->destination.port == port)
			return;
	wanted.destination.port = address.port = port;
	wanted.fd = monitor_descriptor(CALL_LISTEN_TCP, &address);
	if (wanted.fd >= 0) {
		name->listeners = memcpy(allocate(1, sizeof(wanted)), &wanted, sizeof(wanted));
		loop_accept(wanted.fd, accepted, name->listeners);
		listener_count++;
	} else if (host_list_has(&listed, &wanted.destination, host_allows)) {
		free(report_failure(
			"could not offer", &wanted.destination, "%s",
			errno == EADDRINUSE
				? "a server in the sandbox has that port on every address; "
				  "bind it to 127.0.0.1"
				: strerror(errno)));
	}
}

/* The usual ports are always opened, so that a connection there can be put to the user. */
static void open_ports(struct name *name, const struct host *address)
{
	static const uint16_t usual[] = { PORT_HTTPS, PORT_HTTP, PORT_SSH };
	bool is_sandboxs_too = address_is_loopback(&address->address);

	for (size_t i = 0; i < ARRAY_LEN(usual); i++) {
		struct host destination = name->host;

		destination.port = usual[i];
		if (!is_sandboxs_too || host_list_has(&listed, &destination, host_allows))
			open_port(name, *address, usual[i]);
	}
	for (size_t i = 0; i < listed.count; i++)
		if (listed.hosts[i].port && listed.hosts[i].kind != HOST_RANGE &&
		    host_covers_name(&listed.hosts[i], &name->host))
			open_port(name, *address, listed.hosts[i].port);
}

static void close_ports(struct name *name)
{
	for (struct listener *next; name->listeners; name->listeners = next) {
		next = name->listeners->next;
		loop_close(name->listeners->fd);
		free(name->listeners);
		listener_count--;
	}
}

/* Half of the descriptors are left for connections. A name gets its ports back when it is asked
 * for. */
static void close_ports_of_oldest(const struct name *spared)
{
	while (listener_count > loop_descriptor_limit() / 2) {
		struct name *oldest = NULL;

		for (struct name *name = names; name < names + MAX_NAMES; name++)
			if (name->listeners && name != spared &&
			    (!oldest || name->last_use < oldest->last_use))
				oldest = name;
		if (!oldest)
			return;
		close_ports(oldest);
	}
}

static const struct host *names_find(struct in_addr address)
{
	for (size_t i = 0; i < MAX_NAMES; i++)
		if (names[i].host.name[0] && names[i].address.s_addr == address.s_addr)
			return &names[i].host;
	return NULL;
}

struct host names_dialled_at(const struct sockaddr_in *place)
{
	const struct host *name = names_find(place->sin_addr);
	struct host dialled = name ? *name : host_from_socket(place);

	dialled.port = ntohs(place->sin_port);
	return dialled;
}

/* In rotation, so that an address that a client still remembers does not lead to another name. */
static struct in_addr next_address(void)
{
	static uint32_t offset;
	struct in_addr address;

	do {
		offset = offset % (ADDRESS_COUNT - 3) + 1;
		address.s_addr = htonl(ntohl(inet_addr(GATEWAY_ADDRESS)) + offset);
	} while (names_find(address));
	return address;
}

static struct name *entry_for(const struct host *host)
{
	struct name *oldest = names;

	for (struct name *name = names; name < names + MAX_NAMES; name++)
		if (strcmp(name->host.name, host->name) == 0)
			return name;
		else if (name->last_use < oldest->last_use)
			oldest = name;
	close_ports(oldest);
	*oldest = (struct name){ .host = *host, .address = next_address() };
	return oldest;
}

static void open_ports_of_name(struct name *entry)
{
	struct sockaddr_in place = { .sin_family = AF_INET, .sin_addr = entry->address };
	struct host address = host_from_socket(&place);

	open_ports(entry, &address);
	close_ports_of_oldest(entry);
}

struct in_addr names_publish(const struct host *name)
{
	struct name *entry = entry_for(name);

	entry->last_use = ++uses;
	open_ports_of_name(entry);
	return entry->address;
}

static struct name *entry_for_address(const struct host *rule)
{
	static struct name *addresses;
	struct name *entry = addresses;

	while (entry && strcmp(entry->host.name, rule->name) != 0)
		entry = entry->next;
	if (entry)
		return entry;
	entry = allocate(1, sizeof(*entry));
	*entry = (struct name){ .host = *rule, .next = addresses };
	return addresses = entry;
}

/* A client may remember a name's address, and not ask for it again. */
void names_offer(const struct host *rule)
{
	if (rule->kind == HOST_RANGE)
		ranges_offer(rule);
	if (rule->kind == HOST_ADDRESS)
		open_ports(entry_for_address(rule), rule);
	for (struct name *name = names; uses > 0 && name < names + MAX_NAMES; name++)
		if (name->listeners && host_covers_name(rule, &name->host))
			open_ports_of_name(name);
}
