/* Describes a secret: where it comes from, and where it may go. */
#include "compiler/features/secrets/secrets.h"
#include "compiler/report/model.h"

/* Every member that says where the value comes from, so that a change to any of them shows. */
static const char *source_text(struct report *report, const json_t *secret)
{
	json_t *variable = json_object_get(secret, "from_env");
	json_t *file = json_object_get(secret, "from_file");
	json_t *command = json_object_get(secret, "from_command");
	json_t *gh = json_object_get(secret, "from_gh"), *user = json_object_get(gh, "user");
	json_t *key = json_object_get(secret, "json_key");
	const char *text = "from";

	if (key)
		text = report_text(report, "from %s in", report_value(report, key));
	if (variable)
		text = report_text(report, "%s $%s", text, report_value(report, variable));
	if (file)
		text = report_text(report, "%s %s", text,
				   report_path(report, report_value(report, file)));
	if (command)
		text = report_text(report, "%s the output of %s", text,
				   report_value(report, command));
	if (gh)
		text = report_text(report, "%s gh's login %s%sat %s", text,
				   report_value(report, user), user ? " " : "",
				   report_value(report, json_object_get(gh, "host")));
	return text;
}

/* The more often, the more the command runs on the host. */
static void describe_refresh(struct report *report, const json_t *secret, const char *name)
{
	json_int_t seconds = json_integer_value(json_object_get(secret, "refresh"));
	const char *time;

	if (seconds <= 0)
		return;
	time = report_duration(report, seconds);
	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_GRANT,
					    .kind = "refresh",
					    .subject = name,
					    .detail = report_text(report, "after %s", time),
					    .rank = -seconds,
					    .entry = secret });
	report_say(report, SECTION_USES, "The command for %s is run again after %s.", name, time);
}

/* It takes the place of the usual authorities, so with or without it some other server is trusted.
 */
static void describe_authorities(struct report *report, const json_t *secret, const char *name)
{
	const json_t *file = json_object_get(secret, "ca_file");
	const char *path = file ? report_path(report, report_value(report, file)) : NULL;

	if (!path)
		return;
	report_fact(report,
		    &(struct fact){ .topic = TOPIC_IDENTITY,
				    .effect = EFFECT_UNKNOWN,
				    .kind = "verify",
				    .subject = name,
				    .detail = report_text(report, "its hosts by %s alone", path),
				    .entry = secret,
				    .implied = other_lacks_secret });
	report_say(report, SECTION_USES, "The hosts of %s are verified by %s.", name, path);
}

void describe_secret(struct report *report, const json_t *secret)
{
	const char *name = report_value(report, json_object_get(secret, "name"));
	json_t *hosts = json_object_get(secret, "hosts"), *host;
	json_t *command = json_object_get(secret, "from_command");
	json_t *headers = json_object_get(secret, "headers");
	const char *carriers =
		headers ? report_text(report, "only in %s", report_join(report, headers, ", "))
			: NULL;
	bool optional = json_is_true(json_object_get(secret, "optional"));
	size_t i;

	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_GRANT,
					    .kind = "secret",
					    .subject = name,
					    .detail = source_text(report, secret),
					    .entry = secret,
					    .note = optional ? "if there is one" : NULL });
	json_array_foreach (hosts, i, host)
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_GRANT,
					    .kind = "send",
					    .subject = report_text(report, "%s to %s", name,
								   report_value(report, host)),
					    .detail = carriers,
					    .entry = secret });
	report_list(report, SECTION_USES, "It can use, but not read, {}.",
		    report_text(report, "%s (at %s)", name, report_join(report, hosts, ", ")));
	report_provides(report, ASSET_TOKENS);
	if (command || json_object_get(secret, "from_gh"))
		report_list(report, SECTION_USES, "After a 401, snug fetches {} again.", name);
	describe_refresh(report, secret, name);
	describe_authorities(report, secret, name);
	if (describe_requests(report, secret))
		report_say(
			report, SECTION_RISKS,
			"At a secret's hosts it can act as you, within the requests that are listed.");
	else
		report_say(report, SECTION_RISKS,
			   "At a secret's hosts it can do all that the secret permits.");
	if (!headers)
		report_say(
			report, SECTION_RISKS,
			"It can put %s into any header, and learns it from a host that quotes one; "
			"`headers` narrows that.",
			name);
	if (command)
		report_say(report, SECTION_RISKS, "Each launch runs `%s` on the host, unconfined.",
			   report_join(report, command, " "));
}
