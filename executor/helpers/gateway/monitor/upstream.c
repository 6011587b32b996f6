/* https_proxy, http_proxy, all_proxy and no_proxy, as the host's own tools read them. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"

static struct upstream for_tunnels, for_requests, as_only_proxy;
static const char *exempt = "";

static char *encode_login(const char *userinfo)
{
	AUTO_BUFFER struct buffer plain = { 0 };
	AUTO_FREE char *decoded = percent_decode(userinfo);
	size_t size;

	buffer_add_text(&plain, decoded);
	if (!strchr(userinfo, ':'))
		buffer_add_text(&plain, ":");
	size = sodium_base64_ENCODED_LEN(plain.length, sodium_base64_VARIANT_ORIGINAL);
	return sodium_bin2base64(allocate(size, 1), size, plain.data, plain.length,
				 sodium_base64_VARIANT_ORIGINAL);
}

const char *upstream_parse(const char *url, struct upstream *upstream)
{
	const char *scheme_end = strstr(url, "://");
	AUTO_FREE char *authority = format("%s", scheme_end ? scheme_end + 3 : url);
	char *at = strrchr(authority, '@');
	char *host = at ? at + 1 : authority;

	if (scheme_end && strncasecmp(url, "http://", strlen("http://")) != 0)
		return "only http:// proxies are supported";
	host[strcspn(host, "/")] = '\0';
	if (!host_parse_bytes(host, strlen(host), &upstream->host))
		return "it is not http://[USER:PASSWORD@]HOST[:PORT]";
	if (!upstream->host.port)
		upstream->host.port = PORT_HTTP;
	if (at) {
		*at = '\0';
		upstream->login = encode_login(authority);
	}
	return NULL;
}

/* A name stands for those below it too, with or without a leading "." or "*.". */
static bool entry_exempts(char *entry, const struct host *destination)
{
	char *slash = strchr(entry, '/');
	struct host pattern;
	bool itself;

	if (strcmp(entry, "*") == 0)
		return true;
	if (slash)
		*slash = '\0';
	if (host_parse(entry + strspn(entry, "*."), &pattern))
		return false;
	if (slash)
		return pattern.kind == HOST_ADDRESS && destination->kind == HOST_ADDRESS &&
		       address_within(&destination->address, &pattern.address,
				      (uint8_t)strtoul(slash + 1, NULL, 10) +
					      (IN6_IS_ADDR_V4MAPPED(&pattern.address) ? 96U : 0U));
	itself = host_denies(&pattern, destination);
	pattern.kind = HOST_WILDCARD;
	return itself || host_denies(&pattern, destination);
}

bool no_proxy_exempts(const char *list, const struct host *destination)
{
	AUTO_FREE char *copy = format("%s", list);
	char *rest = copy;

	for (char *entry; (entry = strsep(&rest, ", \t"));)
		if (entry_exempts(entry, destination))
			return true;
	return false;
}

/* The first of the two that the host has set, or NULL. */
static const char *first_set(const char *name, const char *other_name)
{
	if (host_setting(name))
		return name;
	return host_setting(other_name) ? other_name : NULL;
}

/* `name` may be NULL. The URL is not shown: it may hold a password. */
static void load(const char *name, struct upstream *upstream)
{
	const char *mistake = name ? upstream_parse(host_setting(name), upstream) : NULL;

	if (mistake)
		die("cannot use the host's %s: %s; correct it, unset it, or use @net-host", name,
		    mistake);
	upstream->variable = name;
}

const struct upstream *upstream_load_for_requests(void)
{
	const char *name = first_set("http_proxy", "HTTP_PROXY");
	const char *list = first_set("no_proxy", "NO_PROXY");

	if (!name && !first_set("https_proxy", "HTTPS_PROXY"))
		name = first_set("all_proxy", "ALL_PROXY");
	load(name, &for_requests);
	exempt = format("%s", list ? host_setting(list) : "");
	return name ? &for_requests : NULL;
}

void upstream_load_for_tunnels(void)
{
	const char *name = first_set("https_proxy", "HTTPS_PROXY");

	if (!name)
		name = first_set("all_proxy", "ALL_PROXY");
	load(name, &for_tunnels);
	for_tunnels.tunnels = true;
	as_only_proxy = for_requests;
	as_only_proxy.tunnels = true;
}

const char *upstream_exemptions(void)
{
	return exempt;
}

const struct upstream *upstream_for(const struct host *destination, bool plain_http)
{
	const struct upstream *proxy =
		plain_http && for_requests.host.port ? &for_requests : &for_tunnels;

	/* A name that is not listed came by CONNECT, from a program that tunnels by http_proxy. */
	if (!proxy->host.port && policy.is_proxy &&
	    !host_list_has(&policy.allow, destination, host_covers_name))
		proxy = &as_only_proxy;
	return proxy->host.port && !no_proxy_exempts(exempt, destination) ? proxy : NULL;
}
