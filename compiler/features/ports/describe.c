/* Describes forwarded ports and doors. */
#include <string.h>

#include "compiler/features/network/network.h"
#include "compiler/features/ports/ports.h"
#include "compiler/report/model.h"

static bool is_loopback_port(const json_t *socket)
{
	return json_is_integer(json_object_get(socket, "tcp")) &&
	       (text_is(socket, "address", "127.0.0.1") || text_is(socket, "address", "::1"));
}

static void describe_port(struct report *report, const json_t *service, const char *here,
			  const char *there, bool published)
{
	if (published) {
		report_network_grant(
			report, service,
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
	report_network_grant(
		report, service,
		(struct fact){ .kind = "host port",
			       .subject = there,
			       .detail = report_text(report, "at localhost:%s inside", here),
			       .implied = in_host_network });
	report_provides(report, ASSET_HOST_SERVICES);
	report_list(report, SECTION_REACHES, "It can connect to the host's {}.",
		    report_text(report, "port %s", there));
	if (!plan_shares_network(report))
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
		report_network_grant(
			report, service,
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

void describe_ports(struct report *report)
{
	json_t *service = NULL;

	while ((service = report_service(report, "forward", service)))
		describe_forward(report, service);
	while ((service = report_service(report, "doors", service)))
		describe_doors(report, service);
}

struct answer why_loopback(struct report *report, const struct host *host)
{
	const char *port = report_text(report, "%u", host->port ? host->port : PORT_HTTP);

	for (json_t *service = NULL; (service = report_service(report, "forward", service));) {
		json_t *config = json_object_get(service, "config");
		json_t *leads_to = json_object_get(json_object_get(config, "ports"), port);

		if (leads_to &&
		    strcmp(report_value(report, json_object_get(config, "to")), "host") == 0)
			return (struct answer){
				true,
				report_text(report, "%s leads to port %s of the host's loopback.",
					    host_text(host).text, report_value(report, leads_to)),
				json_object_get(service, "from"), NULL
			};
	}
	return (struct answer){
		.verdict = report_text(report, "%s is the sandbox's own, and not the host's.",
				       host_text(host).text),
		.lines = report_text(report, "host_ports = [%s]", port),
	};
}
