/* network, dns and mtu: what kind of network the sandbox has. */
#include "compiler/features/network/network.h"

#define RESOLV_CONF "/etc/resolv.conf"
#define RESOLVER "127.0.0.53"

static void add_resolver(struct compiler *c, json_t *service, const struct setting *dns)
{
	json_object_set_new(service, "listen",
			    json_pack("[{si ss} {si ss}]", "udp", 53, "address", RESOLVER, "tcp",
				      53, "address", RESOLVER));
	grant_add(c, &(struct grant){ .kind = "file",
				      .at = RESOLV_CONF,
				      .more = json_pack("{ss}", "service", "pasta"),
				      .from = dns->from,
				      .where = dns->at,
				      .weak = true });
}

static void lower_egress(struct compiler *c, json_t *from)
{
	const struct setting *dns = settings(c, "dns"), *mtu = settings(c, "mtu");
	json_t *service = json_pack("{ss}", "helper", "pasta");

	if (dns)
		add_resolver(c, service, dns);
	if (mtu)
		json_object_set_new(service, "config", json_pack("{sO}", "mtu", mtu->value));
	plan_add(c, "services", service,
		 from_union(from, from_union(dns ? dns->from : NULL, mtu ? mtu->from : NULL)));
}

static void lower_host_network(struct compiler *c, json_t *network)
{
	const struct setting *dns = settings(c, "dns");

	json_object_set_new(network, "landlock", json_string("optional"));
	if (dns)
		grant_add(c, &(struct grant){ .kind = "ro",
					      .at = RESOLV_CONF,
					      .from = dns->from,
					      .where = dns->at,
					      .optional = true,
					      .weak = true });
}

void lower_network(struct compiler *c)
{
	const struct setting *mode = settings(c, "network");
	json_t *network = json_object_get(c->plan, "network");

	if (mode) {
		json_object_set(network, "mode", mode->value);
		json_object_set(network, "from", mode->from);
	}
	if (setting_with(c, "network", "host"))
		lower_host_network(c, network);
	else if (mode)
		lower_egress(c, mode->from);
}
