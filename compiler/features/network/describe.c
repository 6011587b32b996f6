/* Describes the network: its routes and its resolver. */
#include "compiler/features/network/network.h"
#include "compiler/report/model.h"

bool plan_shares_network(const struct report *report)
{
	return text_is(json_object_get(report_plan(report), "network"), "mode", "host");
}

bool in_host_network(struct report *other, const struct fact *fact)
{
	(void)fact;
	return plan_shares_network(other);
}

void report_network_grant(struct report *report, const json_t *service, struct fact fact)
{
	fact.topic = TOPIC_NETWORK;
	fact.effect = EFFECT_GRANT;
	fact.entry = service;
	report_fact(report, &fact);
}

json_t *take_sockets(struct report *report, const json_t *service,
		     bool (*is_usual)(const json_t *socket))
{
	json_t *socket;
	size_t i;

	json_array_foreach (json_object_get(service, "listen"), i, socket)
		if (!is_usual(socket))
			return NULL;
	return report_take(report, service, "listen");
}

static void describe_host_network(struct report *report)
{
	report_say(report, SECTION_REACHES, "It shares the host's network.");
	report_say(report, SECTION_RISKS,
		   "It can use every server on the host's loopback (databases, debuggers, dev "
		   "servers), and can listen on the host's addresses.");
	report_say(report, SECTION_RISKS,
		   text_at(json_object_get(report_plan(report), "network"), "landlock")
			   ? "Before Linux 6.12 it can also use the host's abstract sockets, such "
			     "as X11's, through which it can type into your other windows."
			   : "It can use the host's abstract sockets, such as X11's, through which "
			     "it can type into your other windows.");
}

static bool is_resolver(const json_t *socket)
{
	return text_is(socket, "address", "127.0.0.53") && !json_object_get(socket, "side");
}

static void describe_pasta(struct report *report, const json_t *service)
{
	const json_t *mtu = report_take(report, json_object_get(service, "config"), "mtu");
	const json_t *first = report_take(report, json_object_get(service, "config"), "nameserver");

	if (first)
		report_fact(report, &(struct fact){ .topic = TOPIC_NETWORK,
						    .effect = EFFECT_NEUTRAL,
						    .kind = "asks first",
						    .detail = report_value(report, first),
						    .entry = service });
	report_purpose(report, service, EFFECT_GRANT, "connects the sandbox to the internet");
	report_provides(report, ASSET_INTERNET);
	report_say(report, SECTION_REACHES,
		   "It can reach the internet and your local network, but none of the host's own "
		   "addresses.");
	if (json_array_size(take_sockets(report, service, is_resolver)) > 0)
		report_network_grant(
			report, service,
			(struct fact){ .kind = "dns",
				       .detail = "any name, through the host's name servers",
				       .implied = in_host_network });
	if (mtu)
		report_fact(report, &(struct fact){ .topic = TOPIC_NETWORK,
						    .effect = EFFECT_NEUTRAL,
						    .kind = "mtu",
						    .detail = report_value(report, mtu),
						    .entry = service });
}

void describe_network(struct report *report)
{
	json_t *service = NULL;

	if (plan_shares_network(report))
		describe_host_network(report);
	while ((service = report_service(report, "pasta", service)))
		describe_pasta(report, service);
	if (plan_shares_network(report) || report_service(report, "pasta", NULL))
		report_say(report, SECTION_RISKS, "It can send whatever it reads to any host.");
}
