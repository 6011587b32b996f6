/* allow_hosts, deny_hosts and ask_hosts, and the gateway that serves them and the secrets. */
#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/secrets/secrets.h"
#include "compiler/features/trust/trust.h"
#include "executor/lib/plan/services.h"

struct host host_of(const json_t *text)
{
	struct host host;

	host_parse_entry(json_string_value(text), &host);
	return host;
}

static const char *first_of(const json_t *from)
{
	return json_string_value(json_array_get(from, 0));
}

static json_t *rule(const struct setting *setting)
{
	return json_pack("{sO sO}", "host", setting->value, "from", setting->from);
}

static void add_rules(struct compiler *c, json_t *config, const char *member, const char *key)
{
	json_t *rules = json_array();

	FOR_SETTINGS (item, c, key)
		json_array_append_new(rules, rule(item));
	if (askers(c, key))
		json_object_set_new(config, member, rules);
}

/* The gateway and a published port must not share a port: a connection would loop between them. */
static void check_port_is_free(struct compiler *c, const struct setting *item, const char *key)
{
	struct host listed = host_of(item->value), taken = listed;

	FOR_SETTINGS (forwarded, c, key) {
		taken.port =
			(uint16_t)json_integer_value(json_object_get(forwarded->value, "guest"));
		if (!host_allows(&listed, &taken))
			continue;
		diag_error(c, item->at, "%s takes that port in the sandbox too", key);
		diag_hint(c, "keep one of the two");
		diag_note(c, forwarded->at, "it is taken here");
	}
}

static bool holds_only_unusual_addresses(const struct host *range)
{
	static const char *const unusual[] = { "127.0.0.0/8", "0.0.0.0/8", "169.254.0.0/16",
					       "224.0.0.0/3", "::/127",	   "fe80::/10",
					       "ff00::/8" };

	for (size_t i = 0; i < ARRAY_LEN(unusual); i++) {
		struct host block = host_of(json_string(unusual[i]));

		if (host_covers_name(&block, range))
			return true;
	}
	return false;
}

static void check_address(struct compiler *c, const struct setting *item)
{
	struct host host = host_of(item->value), own = host_of(json_string(GATEWAY_ADDRESS));

	if (host.kind == HOST_RANGE && holds_only_unusual_addresses(&host)) {
		diag_error(c, item->at, "a range allows only public and private addresses");
		diag_hint(c, "list a loopback or link-local address by itself, with its port");
	}
	if (host.kind == HOST_ADDRESS &&
	    (address_within(&host.address, &own.address, 96 + GATEWAY_PREFIX) ||
	     IN6_IS_ADDR_MULTICAST(&host.address) || IN6_IS_ADDR_LINKLOCAL(&host.address) ||
	     strcmp(host.name, "0.0.0.0") == 0 || strcmp(host.name, "::") == 0)) {
		diag_error(c, item->at, "the sandbox cannot be given a way to %s", host.name);
		diag_hint(c, "name a server's own address; for every host, include @net");
	}
	/* The gateway takes a range's port on every address of the sandbox. */
	if (host.kind == HOST_RANGE ||
	    (host.kind == HOST_ADDRESS && address_is_loopback(&host.address))) {
		check_port_is_free(c, item, "host_ports");
		check_port_is_free(c, item, "publish");
	}
}

static void lower_lists(struct compiler *c, json_t *config)
{
	FOR_SETTINGS (item, c, "allow_hosts")
		check_address(c, item);
	add_rules(c, config, "allow", "allow_hosts");
	add_rules(c, config, "deny", "deny_hosts");
	if (settings(c, "ask_hosts"))
		json_object_set_new(config, "ask",
				    json_pack("{sO}", "from", settings(c, "ask_hosts")->from));
}

/* A secret's host is reached through the gateway even with @net, which needs to know its ports. */
static bool is_port_of_secret(const json_t *secrets, const struct setting *item)
{
	struct host wanted = host_of(item->value);
	json_t *secret, *text;
	size_t i, j;

	json_array_foreach (secrets, i, secret)
		json_array_foreach (json_object_get(secret, "hosts"), j, text) {
			struct host host = host_of(text);

			if (wanted.port && host_covers_name(&host, &wanted))
				return true;
		}
	return false;
}

static void lower_beside_network(struct compiler *c, json_t *config, const struct setting *network)
{
	const struct setting *deny = settings(c, "deny_hosts"), *ask = settings(c, "ask_hosts");
	const struct setting *pointless = NULL;
	const char *opener = first_of(network->from);
	json_t *ports = json_array();

	FOR_SETTINGS (item, c, "allow_hosts")
		if (is_port_of_secret(json_object_get(config, "secrets"), item))
			json_array_append_new(ports, rule(item));
		else if (!pointless)
			pointless = item;
	if (json_array_size(ports) > 0)
		json_object_set_new(config, "allow", ports);
	if (settings(c, "dns") && json_object_get(config, "secrets"))
		json_object_set_new(config, "dns", json_true());
	if (deny) {
		diag_error(
			c, deny->at,
			"deny_hosts cannot be enforced: with %s the sandbox can dial any address",
			opener);
		diag_hint(c, "leave %s out, and list what is needed in allow_hosts", opener);
	} else if (pointless || ask || (askers(c, "allow_hosts") && !settings(c, "allow_hosts"))) {
		diag_warning(c,
			     pointless ? pointless->at
			     : ask     ? ask->at
				       : NOWHERE,
			     "%s restricts nothing: %s opens every host",
			     pointless || !ask ? "allow_hosts" : "ask_hosts", opener);
		diag_hint(c, "leave %s out to keep to the list", opener);
	}
}

/* With @net, pasta's helper writes the file, which keeps the host's search domains. */
static void name_resolver(struct compiler *c, json_t *from)
{
	json_t *pasta = plan_service(c->plan, "pasta");

	if (pasta && settings(c, "dns")) {
		json_object_update_recursive(
			pasta, json_pack("{s{ss}}", "config", "nameserver", GATEWAY_ADDRESS));
		return;
	}
	grant_add(c, &(struct grant){ .kind = "file",
				      .at = "/etc/resolv.conf",
				      .more = json_pack("{ss}", "text", GATEWAY_RESOLV_CONF),
				      .from = from });
}

void lower_hosts(struct compiler *c)
{
	const struct setting *network = settings(c, "network"), *ask = settings(c, "ask_hosts");
	json_t *config = json_object();
	json_t *from = lower_secrets(c, config);

	if (network)
		lower_beside_network(c, config, network);
	else if (from || ask || askers(c, "allow_hosts"))
		from = from_union(from_union(from, ask ? ask->from : NULL),
				  from_union(askers(c, "allow_hosts"), askers(c, "deny_hosts")));
	if (!from && !network)
		return;
	if (from)
		name_resolver(c, from);
	if (network) {
		lower_proxy(c, config, network->from);
		from = from_union(from, network->from);
	} else {
		lower_lists(c, config);
	}
	lower_trust(c, config, from);
	plan_add(c, "services", json_pack("{ss so}", "helper", GATEWAY, "config", config), from);
}
