/* Describes git's identity and directories. */
#include "compiler/features/git/git.h"
#include "compiler/features/settings/settings.h"

static void add_fact(struct report *report, const json_t *service, enum effect effect,
		     const char *subject, const char *detail)
{
	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = effect,
					    .kind = "git",
					    .subject = subject,
					    .detail = detail,
					    .entry = service });
}

/* Returns the value's text, or NULL if the config has none. */
static const char *describe_key(struct report *report, const json_t *service, const char *key,
				enum effect effect, const char *subject)
{
	json_t *value = report_take(report, json_object_get(service, "config"), key);

	if (!value)
		return NULL;
	add_fact(report, service, effect, subject, report_value(report, value));
	return report_value(report, value);
}

static void describe_service(struct report *report, const json_t *service)
{
	json_t *config = json_object_get(service, "config");
	const char *name = describe_key(report, service, "name", EFFECT_GRANT, "author's name");
	const char *email = describe_key(report, service, "email", EFFECT_GRANT, "author's email");
	bool extracts = json_is_true(report_take(report, config, "extract"));

	report_purpose(report, service, EFFECT_NEUTRAL, "writes ~/.gitconfig");
	describe_key(report, service, "directory", EFFECT_NEUTRAL, "directory");
	describe_key(report, service, "common", EFFECT_NEUTRAL, "common directory");
	describe_key(report, service, "signing_key", EFFECT_NEUTRAL, "signs with");
	describe_key(report, service, "gh_host", EFFECT_NEUTRAL, "asks gh for the login to");
	if (json_is_true(report_take(report, config, "sign")))
		add_fact(report, service, EFFECT_NEUTRAL, "commits and tags", "signed");
	if (extracts)
		add_fact(report, service, EFFECT_GRANT, "name and email",
			 "the host's, read at launch");
	if (name || email)
		report_say(report, SECTION_USES, "Its git commits as %s%s%s.", name ? name : "",
			   name && email ? ", " : "", email ? email : "");
	else if (extracts)
		report_say(report, SECTION_USES, "Its git has your name and email.");
	if (json_is_true(report_take(report, config, "settings"))) {
		add_fact(report, service, EFFECT_GRANT, "settings",
			 "those of the host's that are data, read at launch");
		report_say(report, SECTION_USES, "It has your git settings, but no credential.");
	}
	describe_setting_choices(report, service, "git", config);
}

void describe_git(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "gitconfig", service));)
		describe_service(report, service);
	report_purpose(report, report_service(report, "tracked", NULL), EFFECT_NEUTRAL,
		       "says if git tracks a file that is hidden or covered");
}
