/*
 * Containers on a named network, as compose makes them, share one hosts file. It grows during the
 * run, so a container also finds those that were made after it.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

#define MAX_NAME_BYTES 253
#define MAX_NAMES 8192

void names_begin(struct filter *filter)
{
	filter->addresses = json_pack("{ss}", "localhost", LOOPBACK);
	buffer_add_text(&filter->hosts, LOOPBACK " localhost\n::1 localhost\n");
}

static bool is_host_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("-._", *c))
			return false;
	return *name && strlen(name) <= MAX_NAME_BYTES;
}

static bool add(struct judgement *judgement, const char *name, const char *address)
{
	struct filter *filter = judgement->filter;
	const char *known = text_of(filter->addresses, name);
	struct in6_addr parsed;

	if (!is_host_name(name))
		return refuse(judgement,
			      "\"%.300s\" is no host name; use letters, digits, - . and _", name);
	if (inet_pton(AF_INET, address, &parsed) != 1 && inet_pton(AF_INET6, address, &parsed) != 1)
		return refuse(judgement, "the host %s needs a numeric address", name);
	if (*known)
		return strcmp(known, address) == 0 ||
		       refuse(judgement,
			      "%s already stands for %s, and containers on named networks share one "
			      "hosts file; use another name",
			      name, known);
	if (json_object_size(filter->addresses) >= MAX_NAMES)
		return refuse(judgement,
			      "one run can have at most 8,192 host names; start another");
	set_member(filter->addresses, name, json_string(address));
	buffer_format(&filter->hosts, "%s %s\n", address, name);
	return true;
}

bool names_add(struct judgement *judgement, const char *name)
{
	return !*name || add(judgement, name, LOOPBACK);
}

bool names_add_all(struct judgement *judgement, json_t *names)
{
	json_t *name;
	size_t i;

	json_array_foreach (names, i, name)
		if (json_is_string(name) && !names_add(judgement, json_string_value(name)))
			return false;
	return true;
}

bool names_add_links(struct judgement *judgement, json_t *links)
{
	json_t *link;
	size_t i;

	json_array_foreach (links, i, link) {
		const char *alias =
			json_is_string(link) ? strchr(json_string_value(link), ':') : NULL;

		if (alias && !names_add(judgement, alias + 1))
			return false;
	}
	return true;
}

bool names_add_hosts(struct judgement *judgement, json_t *hosts)
{
	json_t *host;
	size_t i;

	json_array_foreach (hosts, i, host) {
		AUTO_FREE char *copy =
			format("%s", json_is_string(host) ? json_string_value(host) : "");
		char *address = copy;
		const char *name = strsep(&address, ":");

		if (!add(judgement, name,
			 !address				? ""
			 : strcmp(address, "host-gateway") == 0 ? LOOPBACK
								: address))
			return false;
	}
	return true;
}

void complete_own_hosts(json_t *settings, const char *key, const char *hostname)
{
	json_t *hosts = json_array(), *host;

	FOR_EACH (host, member(settings, key)) {
		const char *entry = json_is_string(host) ? json_string_value(host) : "";
		size_t name = strcspn(entry, ":");

		append(hosts, strcmp(entry + name, ":host-gateway") == 0
				      ? json_sprintf("%.*s:" LOOPBACK, (int)name, entry)
				      : json_incref(host));
	}
	if (is_host_name(hostname))
		append(hosts, json_sprintf("%s:" LOOPBACK, hostname));
	set_member(settings, key, hosts);
	if (json_array_size(hosts) == 0)
		json_object_del(settings, key);
}
