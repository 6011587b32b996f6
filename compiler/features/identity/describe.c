/* Describes the ssh keys that the sandbox can use. */
#include "compiler/features/identity/identity.h"

static void add_fact(struct report *report, const json_t *service, const char *kind,
		     const char *subject, const char *detail)
{
	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_GRANT,
					    .kind = kind,
					    .subject = subject,
					    .detail = detail,
					    .entry = service });
}

static const char *take_path(struct report *report, const json_t *config, const char *key)
{
	json_t *value = report_take(report, config, key);

	return value ? report_path(report, report_value(report, value)) : NULL;
}

static void describe_service(struct report *report, const json_t *service)
{
	json_t *config = json_object_get(service, "config");
	const char *host = report_value(report, report_take(report, config, "host"));
	const char *login = take_path(report, config, "login_key");
	const char *signing = take_path(report, config, "signing_key");

	report_purpose(report, service, EFFECT_GRANT,
		       login || signing ? "lets only the pinned keys sign" : "writes known_hosts");
	if (*host)
		add_fact(report, service, "ssh host", host, "its keys from known_hosts");
	if (login) {
		add_fact(report, service, "ssh key", login,
			 report_text(report, "logins to %s, and git signatures", host));
		report_say(
			report, SECTION_USES,
			"It can log in to %s, and sign commits, with the key %s, which it cannot read.",
			host, login);
		report_say(
			report, SECTION_RISKS,
			"While it runs, it can do whatever %s allows that key, in any repository.",
			host);
	}
	if (signing) {
		add_fact(report, service, "signing key", signing, "git signatures");
		report_say(report, SECTION_USES,
			   "It can sign any commit or tag with the key %s, which it cannot read.",
			   signing);
	}
	if (login || signing) {
		report_provides(report, ASSET_SSH_AGENT);
		report_say(report, SECTION_LACKS, "your ssh-agent's other keys");
	}
}

void describe_identity(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "ssh-filter", service));)
		describe_service(report, service);
}
