#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/hosts.h"
#include "executor/lib/util/util.h"

#define DIGITS "0123456789"
#define MAX_LABEL 63
#define IPV4_AT 12

static const char *parse_port(const char *text, uint16_t *port)
{
	size_t digits = strspn(text, DIGITS);
	unsigned long value = strtoul(text, NULL, 10);

	if (text[digits] || value < 1 || value > UINT16_MAX)
		return "a port is a number from 1 to 65535";
	*port = (uint16_t)value;
	return NULL;
}

static bool parse_address(const char *text, struct in6_addr *address)
{
	*address = (struct in6_addr){ .s6_addr = { [10] = 0xff, 0xff } };
	return inet_pton(AF_INET, text, address->s6_addr + IPV4_AT) == 1 ||
	       inet_pton(AF_INET6, text, address) == 1;
}

static const char *parse_name(char *name, struct host *host)
{
	size_t length = strlen(name);
	struct in_addr number;

	if (length > 1 && name[length - 1] == '.')
		name[--length] = '\0';
	if (length >= sizeof(host->name))
		return "a name has at most 253 characters";
	for (char *c = name; *c; c++) {
		if (*c == '*')
			return "a wildcard is \"*.\" at the start, as in \"*.example.org\"";
		if ((unsigned char)*c > 127)
			return "write an international name in its xn-- form";
		if (!isalnum((unsigned char)*c) && !strchr("-_.", *c))
			return "a name has only letters, digits, \"-\", \"_\" and dots";
		*c = (char)tolower((unsigned char)*c);
	}
	memcpy(host->name, name, length + 1);
	for (const char *label; (label = strsep(&name, "."));)
		if (!*label || strlen(label) > MAX_LABEL)
			return "each part of a name has 1 to 63 characters";
	/* The resolver would take "127.1" and "0x7f000001" for addresses. */
	if (inet_aton(host->name, &number) || !host->name[strspn(host->name, DIGITS ".")])
		return "an IPv4 address is four numbers from 0 to 255";
	return NULL;
}

/* Cuts the brackets and the port off `*name`. Returns the port's text, or NULL. */
static const char *split_port(char **name)
{
	char *colon = strrchr(*name, ':');
	char *bracket = strchr(*name, ']');

	if (**name == '[' && bracket && (!bracket[1] || bracket + 1 == colon) &&
	    memchr(*name, ':', (size_t)(bracket - *name))) {
		++*name;
		*bracket = '\0';
		return bracket[1] ? colon + 1 : NULL;
	}
	if (!colon || colon != strchr(*name, ':'))
		return NULL;
	*colon = '\0';
	return colon + 1;
}

const char *host_parse(const char *text, struct host *host)
{
	AUTO_FREE char *copy = format("%s", text);
	char *name = copy;
	const char *port = split_port(&name);
	struct in6_addr address;
	const char *mistake;

	*host = (struct host){ .kind = HOST_NAME };
	if (strchr(text, '/'))
		return "write only the host and perhaps a port: no scheme or path, and a range only in a list";
	if (port && (mistake = parse_port(port, &host->port)))
		return mistake;
	if (parse_address(name, &address)) {
		*host = host_from_address(&address, host->port);
		return NULL;
	}
	if (strncmp(name, "*.", 2) == 0) {
		host->kind = HOST_WILDCARD;
		name += 2;
	}
	return parse_name(name, host);
}

static bool has_bits_after(const struct in6_addr *address, size_t bits)
{
	for (size_t i = bits; i < 8 * sizeof(*address); i++)
		if (address->s6_addr[i / 8] & 0x80 >> i % 8)
			return true;
	return false;
}

/* `rest` follows the slash. The brackets of IPv6 may close before that, or after the length. */
static const char *parse_range(const struct in6_addr *start, size_t skipped_bits, const char *rest,
			       struct host *host)
{
	size_t digits = strspn(rest, DIGITS), bits = skipped_bits + strtoul(rest, NULL, 10);
	const char *port = rest + digits + (rest[digits] == ']');

	*host = host_from_address(start, 0);
	host->kind = HOST_RANGE;
	host->bits = (uint8_t)bits;
	if (digits == 0 || digits > 3 || bits > 8 * sizeof(*start) || (*port && *port != ':'))
		return "a range is like \"10.0.0.0/8:443\" or \"[fd00::]/8\"";
	if (has_bits_after(start, bits))
		return "write a range with its first address, as in \"10.1.0.0/16\"";
	return *port ? parse_port(port + 1, &host->port) : NULL;
}

const char *host_parse_entry(const char *text, struct host *host)
{
	const char *slash = strchr(text, '/'), *first = text + (*text == '[');
	AUTO_FREE char *start = format("%.*s", (int)strcspn(first, "]/"), first);
	const char *after = first + strlen(start);
	struct in6_addr address;

	if (!slash || after + (*after == ']') != slash || !parse_address(start, &address))
		return host_parse(text, host);
	return parse_range(&address, strchr(start, ':') ? 0 : 8 * IPV4_AT, slash + 1, host);
}

bool host_parse_bytes(const void *bytes, size_t length, struct host *host)
{
	char text[HOST_TEXT_SIZE] = "";

	if (length == 0 || length >= sizeof(text) || memchr(bytes, '\0', length))
		return false;
	memcpy(text, bytes, length);
	return !host_parse(text, host) && host->kind != HOST_WILDCARD;
}

struct host host_from_address(const struct in6_addr *address, uint16_t port)
{
	struct host host = { .kind = HOST_ADDRESS, .address = *address, .port = port };

	if (IN6_IS_ADDR_V4MAPPED(address))
		inet_ntop(AF_INET, address->s6_addr + IPV4_AT, host.name, sizeof(host.name));
	else
		inet_ntop(AF_INET6, address, host.name, sizeof(host.name));
	return host;
}

struct host host_from_socket(const void *address)
{
	const struct sockaddr_in *four = address;
	const struct sockaddr_in6 *six = address;
	struct in6_addr mapped = { .s6_addr = { [10] = 0xff, 0xff } };

	if (four->sin_family != AF_INET)
		return host_from_address(&six->sin6_addr, ntohs(six->sin6_port));
	memcpy(mapped.s6_addr + IPV4_AT, &four->sin_addr, sizeof(four->sin_addr));
	return host_from_address(&mapped, ntohs(four->sin_port));
}

struct host_text host_text(const struct host *host)
{
	bool brackets = strchr(host->name, ':');
	const char *prefix = host->kind == HOST_WILDCARD ? "*." : brackets ? "[" : "";
	char port[sizeof(":65535")] = "", bits[sizeof("/128")] = "";
	struct host_text result;

	if (host->port)
		snprintf(port, sizeof(port), ":%u", host->port);
	if (host->kind == HOST_RANGE)
		snprintf(bits, sizeof(bits), "/%u",
			 (uint8_t)(host->bits - (brackets ? 0 : 8 * IPV4_AT)));
	snprintf(result.text, sizeof(result.text), "%s%s%s%s%s", prefix, host->name,
		 brackets ? "]" : "", bits, port);
	return result;
}

struct host host_as_rule(const struct host *host)
{
	struct host rule = *host;

	if (rule.port == PORT_HTTP || rule.port == PORT_HTTPS)
		rule.port = 0;
	return rule;
}

static bool is_name(const struct host *host)
{
	return host->kind == HOST_NAME || host->kind == HOST_WILDCARD;
}

/* "::/0" is all of IPv6, and none of IPv4. */
static bool range_covers(const struct host *range, const struct host *host)
{
	return !is_name(host) && (host->kind == HOST_ADDRESS || host->bits >= range->bits) &&
	       IN6_IS_ADDR_V4MAPPED(&range->address) == IN6_IS_ADDR_V4MAPPED(&host->address) &&
	       address_within(&host->address, &range->address, range->bits);
}

bool host_covers_name(const struct host *pattern, const struct host *host)
{
	size_t length = strlen(host->name), suffix = strlen(pattern->name);

	if (pattern->kind == HOST_RANGE)
		return range_covers(pattern, host);
	if (pattern->kind == host->kind && strcmp(pattern->name, host->name) == 0)
		return true;
	return pattern->kind == HOST_WILDCARD && is_name(host) && length > suffix &&
	       host->name[length - suffix - 1] == '.' &&
	       strcmp(host->name + length - suffix, pattern->name) == 0;
}

bool host_allows(const struct host *pattern, const struct host *host)
{
	bool usual = host->port == PORT_HTTP || host->port == PORT_HTTPS;

	if (pattern->kind == HOST_RANGE && host->kind == HOST_ADDRESS &&
	    address_class(&host->address) && !address_is_private(&host->address))
		return false;
	return (pattern->port == host->port || (!pattern->port && usual)) &&
	       host_covers_name(pattern, host);
}

bool host_denies(const struct host *pattern, const struct host *host)
{
	return (!pattern->port || pattern->port == host->port) && host_covers_name(pattern, host);
}

bool hosts_overlap(const struct host *one, const struct host *other)
{
	bool share_port =
		one->port == other->port || ((!one->port || !other->port) &&
					     host_as_rule(one).port == host_as_rule(other).port);

	return share_port && (host_covers_name(one, other) || host_covers_name(other, one));
}

static const char private_class[] = "a private", loopback_class[] = "a loopback";
static const char link_local_class[] = "a link-local";

/* The first row that matches decides. */
static const struct range {
	const char *start;
	size_t bits; /* counted in the IPv6 form */
	const char *class;
} ranges[] = {
	{ "127.0.0.0", 96 + 8, loopback_class },
	{ "0.0.0.0", 96 + 8, loopback_class },
	{ "169.254.0.0", 96 + 16, link_local_class },
	{ "10.0.0.0", 96 + 8, private_class },
	{ "100.64.0.0", 96 + 10, private_class },
	{ "172.16.0.0", 96 + 12, private_class },
	{ "192.0.0.0", 96 + 24, private_class },
	{ "192.168.0.0", 96 + 16, private_class },
	{ "198.18.0.0", 96 + 15, private_class },
	{ "224.0.0.0", 96 + 3, "a reserved" },
	{ "0.0.0.0", 96, NULL },
	{ "::", 127, loopback_class },
	{ "fe80::", 10, link_local_class },
	{ "fc00::", 7, private_class },
	{ "fec0::", 10, private_class },
	{ "2001::", 32, "a reserved" }, /* Teredo and 6to4 carry an IPv4 address */
	{ "2002::", 16, "a reserved" },
	{ "2000::", 3, NULL },
};

bool address_within(const struct in6_addr *address, const struct in6_addr *start, size_t bits)
{
	for (size_t i = 0; i < bits && i < 8 * sizeof(*address); i++)
		if ((address->s6_addr[i / 8] ^ start->s6_addr[i / 8]) & 0x80 >> i % 8)
			return false;
	return true;
}

static bool in_range(const struct in6_addr *address, const char *text, size_t bits)
{
	struct in6_addr start;

	return parse_address(text, &start) && address_within(address, &start, bits);
}

static struct in6_addr beyond_nat64(const struct in6_addr *address)
{
	struct in6_addr plain = *address;

	if (in_range(address, "64:ff9b::", 96))
		memcpy(plain.s6_addr, (uint8_t[IPV4_AT]){ [10] = 0xff, 0xff }, IPV4_AT);
	return plain;
}

struct host host_beyond_nat64(const struct host *address)
{
	struct in6_addr plain = beyond_nat64(&address->address);

	return host_from_address(&plain, address->port);
}

const char *address_class(const struct in6_addr *address)
{
	struct in6_addr plain = beyond_nat64(address);

	for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
		if (in_range(&plain, ranges[i].start, ranges[i].bits))
			return ranges[i].class;
	return "a reserved";
}

bool address_is_private(const struct in6_addr *address)
{
	return address_class(address) == private_class;
}

bool address_is_link_local(const struct in6_addr *address)
{
	return address_class(address) == link_local_class;
}

bool address_is_loopback(const struct in6_addr *address)
{
	return address_class(address) == loopback_class;
}

char *secret_placeholder(const char *name)
{
	return format("snug-secret-%s-placeholder", name);
}
