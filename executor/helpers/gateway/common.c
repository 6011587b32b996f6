/* Small things that several of the gateway's processes need. */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/service/confine.h"

#define IPV4_AT 12

bool host_is(const struct host *one, const struct host *other)
{
	return one->kind == other->kind && one->port == other->port && one->bits == other->bits &&
	       strcmp(one->name, other->name) == 0;
}

void host_list_add(struct host_list *list, const struct host *host)
{
	if ((list->count & (list->count - 1)) == 0)
		list->hosts = reallocarray(list->hosts, 2 * list->count + 1, sizeof(*host));
	if (!list->hosts)
		die("out of memory");
	list->hosts[list->count++] = *host;
}

void host_list_add_json(struct host_list *list, const json_t *text)
{
	struct host host;

	if (!json_is_string(text) || host_parse_entry(json_string_value(text), &host))
		die(BAD_CONFIG);
	host_list_add(list, &host);
}

bool host_list_has(const struct host_list *list, const struct host *host,
		   bool (*matches)(const struct host *pattern, const struct host *host))
{
	for (size_t i = 0; i < list->count; i++)
		if (matches(&list->hosts[i], host))
			return true;
	return false;
}

union socket_address socket_address_of(const struct host *address)
{
	union socket_address result = { .six = { AF_INET6, htons(address->port), 0,
						 address->address, 0 } };

	if (IN6_IS_ADDR_V4MAPPED(&address->address)) {
		result.four = (struct sockaddr_in){ .sin_family = AF_INET,
						    .sin_port = htons(address->port) };
		memcpy(&result.four.sin_addr, address->address.s6_addr + IPV4_AT,
		       sizeof(struct in_addr));
	}
	return result;
}

struct host name_server(const char *address)
{
	struct host host;

	host_parse(address, &host);
	host.port = PORT_DNS;
	return host;
}

char *percent_decode(const char *text)
{
	char *decoded = allocate(strlen(text) + 1, 1);

	for (char *end = decoded; *text; end++) {
		bool is_escape = *text == '%' && isxdigit((unsigned char)text[1]) &&
				 isxdigit((unsigned char)text[2]) && strncmp(text, "%00", 3) != 0;

		if (is_escape)
			*end = (char)strtoul((char[]){ text[1], text[2], 0 }, NULL, 16);
		else
			*end = *text;
		text += is_escape ? strlen("%XX") : 1;
	}
	return decoded;
}

const char *host_setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

void allow_reading_system_files(void)
{
	static const char *const places[] = { "/etc", "/usr", "/lib", "/lib64", "/nix/store" };

	for (size_t i = 0; i < ARRAY_LEN(places); i++)
		confine_allow_reading(places[i]);
}
