/* Describes the coding agents' logins. */
#include "compiler/features/agents/agents.h"
#include "compiler/features/settings/settings.h"
#include "executor/lib/util/json.h"

enum exposure { MASKED = 1, READABLE };

static void add_fact(struct report *report, const json_t *service, struct fact fact)
{
	fact.topic = TOPIC_IDENTITY;
	fact.entry = service;
	report_fact(report, &fact);
}

static void describe_service(struct report *report, const json_t *service)
{
	json_t *config = json_object_get(service, "config");
	const char *name = report_value(report, report_take(report, config, "agent"));
	json_t *file = report_take(report, config, "login_file");
	bool masked = json_is_string(report_take(report, config, "token_placeholder"));
	bool is_usual =
		agent_named(name) && text_is(config, "login_file", agent_named(name)->login);

	report_purpose(report, service, EFFECT_GRANT, "writes the agent's settings and login");
	add_fact(report, service,
		 (struct fact){ .effect = EFFECT_GRANT,
				.kind = "agent login",
				.subject = name,
				.detail = masked ? "a placeholder for the access token"
						 : "the access token, without the refresh token",
				.rank = masked ? MASKED : READABLE });
	if (file)
		add_fact(
			report, service,
			(struct fact){ .effect = masked && is_usual ? EFFECT_NEUTRAL : EFFECT_GRANT,
				       .rank = masked && is_usual ? MASKED : READABLE,
				       .kind = "login file",
				       .subject = name,
				       .detail = report_path(report, report_value(report, file)) });
	if (report_take(report, config, "key_placeholder"))
		add_fact(report, service,
			 (struct fact){ .effect = EFFECT_NEUTRAL,
					.kind = "agent key",
					.subject = name,
					.detail = "a placeholder for the API key" });
	/* It only follows the system call rules, which have facts of their own. */
	if (json_is_true(report_take(report, config, "nesting")))
		add_fact(report, service,
			 (struct fact){ .effect = EFFECT_NEUTRAL,
					.kind = "agent",
					.subject = name,
					.detail = "may use its own inner sandbox" });
	report_list(report, SECTION_USES, "It has your settings for {}, without tokens.", name);
	describe_setting_choices(report, service, name, config);
	report_provides(report, ASSET_TOKENS);
	report_list(report, SECTION_USES,
		    masked ? "It can use your login to {}, but not read it."
			   : "It can read the access token of your login to {}, but not renew it.",
		    name);
	report_list(report, SECTION_RISKS,
		    "With a network, the login to {} can reach that account's other sessions.",
		    name);
}

void describe_agents(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "agent", service));)
		describe_service(report, service);
}
