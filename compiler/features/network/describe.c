/* Describes the network: its routes, resolver, ports and doors. */
#include "compiler/report/model.h"

static bool shares_network(const struct report *report)
{
	return text_is(json_object_get(report_plan(report), "network"), "mode", "host");
}

/* The host's own network holds all that these grants give. */
static bool in_host_network(struct report *other, const struct fact *fact)
{
	(void)fact;
	return shares_network(other);
}

static void grant(struct report *report, const json_t *service, struct fact fact)
{
	fact.topic = TOPIC_NETWORK;
	fact.effect = EFFECT_GRANT;
	fact.entry = service;
	report_fact(report, &fact);
}

/* Takes the service's sockets if all are as snugc makes them. Any others are shown raw. */
static json_t *take_sockets(struct report *report, const json_t *service,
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
		grant(report, service,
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

static bool is_loopback_port(const json_t *socket)
{
	return json_is_integer(json_object_get(socket, "tcp")) &&
	       (text_is(socket, "address", "127.0.0.1") || text_is(socket, "address", "::1"));
}

static void describe_port(struct report *report, const json_t *service, const char *here,
			  const char *there, bool published)
{
	if (published) {
		grant(report, service,
		      (struct fact){
			      .kind = "publish",
			      .subject = report_text(report, "localhost:%s", here),
			      .detail = report_text(report, "leads to port %s inside", there) });
		report_list(
			report, SECTION_REACHES,
			"Every user of this machine, and pages in your browser, can reach it at {}.",
			report_text(report, "localhost:%s", here));
		return;
	}
	grant(report, service,
	      (struct fact){ .kind = "host port",
			     .subject = there,
			     .detail = report_text(report, "at localhost:%s inside", here),
			     .implied = in_host_network });
	report_provides(report, ASSET_HOST_SERVICES);
	report_list(report, SECTION_REACHES, "It can connect to the host's {}.",
		    report_text(report, "port %s", there));
	if (!shares_network(report))
		report_say(report, SECTION_LACKS, "the host's other ports");
}

static void describe_forward(struct report *report, const json_t *service)
{
	const json_t *config = json_object_get(service, "config");
	const json_t *sockets = take_sockets(report, service, is_loopback_port), *ports;
	json_auto_t *told = json_object();
	json_t *socket;
	size_t i;

	if (!sockets)
		return;
	report_take(report, config, "to");
	ports = report_take(report, config, "ports");
	report_purpose(report, service, EFFECT_NEUTRAL, "forwards TCP ports");
	json_array_foreach (sockets, i, socket) {
		const char *here = report_value(report, json_object_get(socket, "tcp"));
		const json_t *there = json_object_get(ports, here);
		bool on_host = json_object_get(socket, "side");
		bool published = text_is(config, "to", "sandbox") ||
				 (on_host && !text_is(service, "name", "host_ports"));
		const char *key = report_text(report, "%s %d", here, on_host);

		if (!json_object_get(told, key))
			describe_port(report, service, here,
				      there ? report_value(report, there) : here, published);
		json_object_set_new(told, key, json_null());
	}
}

static bool is_door(const json_t *socket)
{
	return text_at(socket, "unix") && text_at(socket, "name") &&
	       text_is(socket, "to", "command");
}

static void describe_doors(struct report *report, const json_t *service)
{
	const json_t *sockets = take_sockets(report, service, is_door);
	json_t *socket;
	size_t i;

	report_purpose(report, service, EFFECT_NEUTRAL, "keeps the doors for `snugc proxy`");
	json_array_foreach (sockets, i, socket) {
		grant(report, service,
		      (struct fact){ .kind = "door",
				     .subject = text_at(socket, "name"),
				     .detail = "HTTP, only while `snugc proxy` runs" });
		report_list(report, SECTION_REACHES,
			    "While you run `snugc proxy`, your browser can reach it through {}.",
			    report_text(report, "the door %s", text_at(socket, "name")));
		report_say(report, SECTION_RISKS,
			   "A page that it serves runs in your browser, which has your network.");
	}
}

void describe_network(struct report *report)
{
	json_t *service = NULL;

	if (shares_network(report))
		describe_host_network(report);
	while ((service = report_service(report, "pasta", service)))
		describe_pasta(report, service);
	if (shares_network(report) || report_service(report, "pasta", NULL))
		report_say(report, SECTION_RISKS, "It can send whatever it reads to any host.");
	while ((service = report_service(report, "forward", service)))
		describe_forward(report, service);
	while ((service = report_service(report, "doors", service)))
		describe_doors(report, service);
}
