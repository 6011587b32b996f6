/* A fact for each service, and a raw one for whatever in it no feature has taken. */
#include <string.h>

#include "compiler/report/model.h"

const char *service_name(const json_t *service)
{
	const char *name = text_at(service, "name");

	return name ? name : text_at(service, "helper");
}

static void describe_own_services(struct report *report)
{
	report_purpose(report, report_service(report, "missing", NULL), EFFECT_NEUTRAL,
		       "says why a command was not found");
	report_purpose(report, report_service(report, "terminal", NULL), EFFECT_RESTRICTION,
		       "relays a private terminal");
}

static const char *listener_text(struct report *report, const json_t *listener)
{
	const char *protocol = json_object_get(listener, "udp") ? "udp" : "tcp";
	const json_t *port = json_object_get(listener, protocol);
	const char *address = report_value(report, json_object_get(listener, "address"));
	const char *to = text_at(listener, "to");
	bool is_ipv6 = strchr(address, ':') != NULL;

	if (text_at(listener, "unix"))
		return report_text(report, "%s%s%s", text_at(listener, "unix"),
				   to ? ", handed to the " : "", to ? to : "");
	if (!port)
		return report_value(report, listener);
	return report_text(report, "%s %s%s%s:%s %s", protocol, is_ipv6 ? "[" : "", address,
			   is_ipv6 ? "]" : "", report_value(report, port),
			   json_object_get(listener, "side") ? "on the host" : "inside");
}

static void describe_listeners(struct report *report, const json_t *service)
{
	json_t *listener;
	size_t i;

	if (report_is_taken(report, service, "listen"))
		return;
	json_array_foreach (json_object_get(service, "listen"), i, listener)
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_SERVICES,
					    .effect = EFFECT_GRANT,
					    .kind = service_name(service),
					    .subject = report_text(report, "listens at %s",
								   listener_text(report, listener)),
					    .entry = service });
}

static bool describe_rest_of_config(struct report *report, const json_t *service)
{
	json_t *config = json_object_get(service, "config");
	bool found = false;
	const char *key;
	json_t *value;

	json_object_foreach (config, key, value) {
		if (report_is_taken(report, config, key))
			continue;
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_SERVICES,
					    .kind = service_name(service),
					    .subject = report_text(report, "config.%s", key),
					    .detail = report_value(report, value),
					    .note = "unknown",
					    .entry = service });
		found = true;
	}
	return found;
}

static const char *how_it_starts(struct report *report, const json_t *service)
{
	const char *helper = text_at(service, "helper");
	const char *when = text_at(service, "when");
	const char *text = "starts";

	if (strcmp(helper, service_name(service)) != 0)
		text = report_text(report, "starts the helper %s", helper);
	if (!when)
		return report_text(report, "%s with the sandbox", text);
	if (strcmp(when, "first") == 0)
		return report_text(report, "%s before the sandbox", text);
	if (strcmp(when, "terminal") == 0)
		return report_text(report, "%s if there is a terminal", text);
	if (strcmp(when, "not-found") == 0)
		return report_text(report, "%s if the command is not found", text);
	return report_text(report, "%s on %s", text, when);
}

static void describe_service(struct report *report, const json_t *service)
{
	AUTO_FREE char *key = identity_key(service, "");
	const json_t *known = json_object_get(report->purposes, key);
	const char *purpose = text_at(known, "purpose");

	report_fact(report, &(struct fact){ .topic = TOPIC_SERVICES,
					    .effect = (enum effect)json_integer_value(
						    json_object_get(known, "effect")),
					    .kind = service_name(service),
					    .detail = how_it_starts(report, service),
					    .note = purpose ? purpose : "unknown",
					    .entry = service });
	describe_listeners(report, service);
	if (describe_rest_of_config(report, service) || !known)
		report_list(
			report, SECTION_RISKS,
			"This version of snug cannot explain all the settings of {}; --dry-run shows them.",
			service_name(service));
}

void describe_services(struct report *report)
{
	json_t *service;
	size_t i;

	describe_own_services(report);
	json_array_foreach (json_object_get(report->plan, "services"), i, service)
		describe_service(report, service);
}

static void process(struct report *report, const char *kind, const char *subject,
		    const char *detail)
{
	report_shown_only(report, &(struct fact){ .topic = TOPIC_SERVICES,
						  .effect = EFFECT_NEUTRAL,
						  .kind = kind,
						  .subject = subject,
						  .detail = detail });
}

void describe_processes(struct report *report)
{
	const json_t *command = json_object_get(report->plan, "command");

	process(report, "snugx", NULL, "on the host: builds the sandbox, and waits");
	process(report, "init", NULL, "inside, as process 1: the rest end with it");
	process(report, "command", report_words(report, command),
		command ? "inside, as you, with no capabilities"
			: "inside, as you: any command, or your shell");
}
