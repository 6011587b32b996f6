/* Judges each request that would carry a secret, and tells the monitor of it. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/util/json.h"

/* It leaves room for the rule in a packet. */
#define MAX_PATH 600

/* Without its query, and without a value, which a client may have percent-encoded. */
static char *path_for_record(const char *target)
{
	char *path = format("%.*s", (int)strcspn(target, "?#"), target);
	AUTO_FREE char *decoded = percent_decode(path), *masked = format("%s", decoded);

	swap_out(&masked);
	if (strcmp(masked, decoded) != 0) {
		free(path);
		path = format("%.*s", (int)strcspn(masked, "\n"), masked);
	}
	swap_out(&path);
	return path;
}

static void report(enum call call, const struct exchange *exchange, const struct secret *secret,
		   const char *rule)
{
	AUTO_FREE char *path = path_for_record(exchange->request->target);
	AUTO_FREE char *lines = format("%s\n%s\n%.*s\n%s", secret->name, exchange->request->method,
				       MAX_PATH, path, rule);

	monitor_tell_text(call, &exchange->destination, lines);
}

/* GitHub ignores the letter case of a repository's name. */
static const struct request_rule *find_rule(const struct exchange *exchange,
					    const struct secret *secret, const char *method)
{
	FOR_ITEMS (rule, secret->rules, secret->rule_count)
		if (request_rule_covers(rule, method, &exchange->destination,
					exchange->request->target,
					member(secret->entry, "from_gh")))
			return rule;
	return NULL;
}

/* Over a WebSocket, a GET can do anything: run a command in a pod, for one. */
static const char *method_of(const struct exchange *exchange)
{
	return exchange->verdict == HTTP_UPGRADE ? ANY_METHOD : exchange->request->method;
}

/* Where every method is permitted, an override gains nothing. */
static bool judges_form(const struct exchange *exchange, const struct secret *secret)
{
	return secret->rules && may_have_form(exchange->request) &&
	       !find_rule(exchange, secret, ANY_METHOD);
}

static void add_setting(struct buffer *out, const json_t *table, const char *key)
{
	AUTO_FREE char *value = json_dumps(member(table, key), JSON_ENCODE_ANY);

	if (value)
		buffer_format(out, "%s%s = %s", out->length ? ", " : "", key, value);
}

/* As the profile has them. */
static char *name_rules(const struct secret *secret)
{
	const json_t *account = member(secret->entry, "from_gh");
	AUTO_BUFFER struct buffer settings = { 0 };

	add_setting(&settings, account, "push");
	add_setting(&settings, account, "repos");
	add_setting(&settings, secret->entry, "requests");
	return format("%s%s has %s", account ? "identity.gh" : "secrets.",
		      account ? "" : secret->name, buffer_text(&settings));
}

static char *objection_of(const struct exchange *exchange, const struct secret *secret,
			  const struct buffer *body)
{
	const struct http_head *request = exchange->request;
	const char *fault = request_path_fault(request->target);
	AUTO_FREE char *rules = NULL;

	if (!fault)
		fault = override_in_head(request);
	if (!fault && !find_rule(exchange, secret, method_of(exchange)))
		fault = exchange->verdict == HTTP_UPGRADE
				? "a WebSocket needs a rule with the method *"
				: "it is not permitted";
	if (!fault && judges_form(exchange, secret))
		fault = override_in_form(request, body);
	if (!fault)
		return NULL;
	rules = name_rules(secret);
	return format("%s; %s", fault, rules);
}

bool requests_need_body(const struct exchange *exchange)
{
	for (size_t i = 0; i < secrets.count; i++)
		if (exchange->carried[i] && judges_form(exchange, &secrets.items[i]))
			return true;
	return false;
}

char *requests_objection(const struct exchange *exchange, const struct buffer *body)
{
	for (size_t i = 0; i < secrets.count; i++) {
		const struct secret *secret = &secrets.items[i];
		AUTO_FREE char *objection = exchange->carried[i] && secret->rules
						    ? objection_of(exchange, secret, body)
						    : NULL;

		if (!objection)
			continue;
		report(CALL_REQUEST_REFUSED, exchange, secret, objection);
		return format("this request may not carry %s: %s", secret->name, objection);
	}
	return NULL;
}

void requests_report_sent(const struct exchange *exchange)
{
	for (size_t i = 0; i < secrets.count; i++) {
		const struct secret *secret = &secrets.items[i];
		const struct request_rule *rule;

		if (!exchange->carried[i])
			continue;
		rule = find_rule(exchange, secret, method_of(exchange));
		report(CALL_REQUEST_SENT, exchange, secret, rule ? rule->text : "");
	}
}
