/* Describes the hosts that the gateway lets through. */
#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/ports/ports.h"
#include "compiler/features/secrets/secrets.h"
#include "compiler/features/trust/trust.h"
#include "executor/lib/net/hosts.h"

typedef bool matcher(const struct host *pattern, const struct host *host);

static json_t *config_of(const struct report *report)
{
	return json_object_get(report_service(report, "gateway", NULL), "config");
}

static bool parse_value(const json_t *text, struct host *host)
{
	return json_is_string(text) && !host_parse_entry(json_string_value(text), host);
}

static bool mode_is(const struct report *report, const char *mode)
{
	json_t *value = json_object_get(json_object_get(report_plan(report), "network"), "mode");

	return json_is_string(value) && strcmp(json_string_value(value), mode) == 0;
}

/* The first entry of the gateway's "allow" or "deny" that matches. */
static json_t *find_rule(const struct report *report, const char *list, matcher *matches,
			 const struct host *host)
{
	struct host pattern;
	json_t *rule;
	size_t i;

	json_array_foreach (json_object_get(config_of(report), list), i, rule)
		if (parse_value(json_object_get(rule, "host"), &pattern) && matches(&pattern, host))
			return rule;
	return NULL;
}

static bool allows_as_much(const struct host *pattern, const struct host *host)
{
	return host_allows(pattern, host) &&
	       (pattern->kind != HOST_RANGE || host->kind == HOST_RANGE);
}

/* Neither @net nor a range reaches the host's own addresses, and a list that names one does. */
static bool allows_anyway(struct report *other, const struct fact *fact)
{
	struct host host;

	return !host_parse_entry(fact->subject, &host) &&
	       (mode_is(other, "host") || (mode_is(other, "egress") && host.kind != HOST_ADDRESS) ||
		find_rule(other, "allow", allows_as_much, &host));
}

static bool denies_anyway(struct report *other, const struct fact *fact)
{
	struct host host;

	return !host_parse_entry(fact->subject, &host) &&
	       (find_rule(other, "deny", host_denies, &host) ||
		(mode_is(other, "none") && !config_of(other)));
}

static bool is_open_anyway(struct report *other, const struct fact *fact)
{
	(void)fact;
	return mode_is(other, "egress") || mode_is(other, "host");
}

static void describe_rule(struct report *report, const json_t *rule, bool allows)
{
	const char *text = report_value(report, json_object_get(rule, "host"));
	struct host host;
	bool valid = parse_value(json_object_get(rule, "host"), &host);
	const char *ports = allows ? "ports 80 and 443" : "every port";

	report_fact(report, &(struct fact){ .topic = TOPIC_NETWORK,
					    .effect = allows ? EFFECT_GRANT : EFFECT_RESTRICTION,
					    .kind = allows ? "allow" : "deny",
					    .subject = text,
					    .detail = valid && !host.port ? ports : NULL,
					    .entry = rule,
					    .implied = allows ? allows_anyway : denies_anyway });
	if (!mode_is(report, "none"))
		return;
	report_list(report, SECTION_REACHES,
		    allows ? "It can connect to {}." : "It is always refused {}.", text);
	if (allows && valid && host.kind == HOST_RANGE)
		report_say(report, SECTION_REACHES,
			   "A range leaves out this machine's own addresses.");
	if (allows && valid && host.kind == HOST_ADDRESS && address_is_loopback(&host.address))
		report_provides(report, ASSET_HOST_SERVICES);
}

static void describe_lists(struct report *report, const json_t *config)
{
	json_t *allow = report_take(report, config, "allow"), *rule;
	json_t *deny = report_take(report, config, "deny");
	json_t *asks = report_take(report, config, "ask");
	size_t i;

	json_array_foreach (allow, i, rule)
		describe_rule(report, rule, true);
	json_array_foreach (deny, i, rule)
		describe_rule(report, rule, false);
	if (asks) {
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_NETWORK,
					    .effect = EFFECT_GRANT,
					    .kind = "ask",
					    .subject = "other names",
					    .detail = "put to `snugc ask`, if it is running",
					    .entry = asks,
					    .implied = is_open_anyway });
		report_say(report, SECTION_REACHES,
			   "It can connect to the hosts that you allow in `snugc ask`.");
	}
	if (!mode_is(report, "none") || (!asks && json_array_size(allow) == 0))
		return;
	report_provides(report, ASSET_INTERNET);
	report_say(report, SECTION_LACKS, "any other host");
	report_say(report, SECTION_RISKS,
		   "It can upload whatever it can read to a host that is allowed.");
}

static const char *purpose_of(const struct report *report, bool has_secrets)
{
	if (has_secrets)
		return "checks connections, and swaps secrets in";
	return mode_is(report, "none") ? "lets connections through to the listed hosts"
				       : "passes on your authorities and your proxy";
}

void describe_hosts(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "gateway", service));) {
		json_t *config = json_object_get(service, "config"), *secret;
		json_t *secrets = report_take(report, config, "secrets");
		size_t i;

		report_purpose(report, service, EFFECT_NEUTRAL, purpose_of(report, secrets));
		/* It passes questions to a resolver that the sandbox can reach by itself. */
		report_take(report, config, "dns");
		describe_lists(report, config);
		describe_trust(report, service);
		json_array_foreach (secrets, i, secret)
			describe_secret(report, secret);
	}
}

static struct answer why_network(struct report *report, const struct host *host)
{
	const char *what = mode_is(report, "host")	? "the host's network"
			   : host->kind == HOST_ADDRESS ? "every address but this machine's own"
							: "the internet";

	if (mode_is(report, "egress") && host->kind == HOST_ADDRESS &&
	    address_is_link_local(&host->address))
		return (struct answer){ .verdict = report_text(
						report,
						"%s is link-local, which @net does not reach.",
						host_text(host).text) };
	return (struct answer){
		.granted = true,
		.verdict = report_text(report, "%s is allowed: the sandbox has %s.",
				       host_text(host).text, what),
		.from = json_object_get(json_object_get(report_plan(report), "network"), "from"),
	};
}

static struct answer by_rule(struct report *report, const struct host *host, const json_t *rule,
			     bool allows)
{
	return (struct answer){ allows,
				report_text(report, "%s is %s by %s.", host_text(host).text,
					    allows ? "allowed" : "denied",
					    report_value(report, json_object_get(rule, "host"))),
				json_object_get(rule, "from"), NULL };
}

static struct answer why_unlisted(struct report *report, const struct host *host)
{
	struct host rule = host_as_rule(host);
	bool asks = json_object_get(config_of(report), "ask");

	return (struct answer){
		.verdict = report_text(report, "%s is not allowed%s.", host_text(host).text,
				       asks && host->kind == HOST_NAME
					       ? ", unless you say so in `snugc ask`"
					       : ""),
		.lines = report_text(report, "allow_hosts = [\"%s\"]", host_text(&rule).text),
	};
}

bool why_host(struct report *report, const char *text, struct answer *answer)
{
	struct host host, dialled;
	json_t *denied, *allowed;

	if (host_parse(text, &host))
		return false;
	dialled = host;
	dialled.port = host.port ? host.port : PORT_HTTPS;
	denied = find_rule(report, "deny", host_denies, &dialled);
	allowed = find_rule(report, "allow", host_allows, &dialled);
	if (mode_is(report, "none") && (denied || allowed))
		*answer = by_rule(report, &dialled, denied ? denied : allowed, !denied);
	else if (!mode_is(report, "host") &&
		 (host.kind == HOST_ADDRESS ? address_is_loopback(&host.address)
					    : strcmp(host.name, "localhost") == 0))
		*answer = why_loopback(report, &host);
	else if (is_open_anyway(report, NULL))
		*answer = why_network(report, &host);
	else
		*answer = why_unlisted(report, &host);
	return true;
}
