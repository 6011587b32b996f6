/* Describes the patterns on the launched command. */
#include "compiler/features/commands/commands.h"

static void describe_rules(struct report *report, const json_t *service, const char *verb,
			   enum effect effect)
{
	json_t *config = json_object_get(service, "config"), *rule;
	json_t *rules = json_is_array(json_object_get(config, verb))
				? report_take(report, config, verb)
				: NULL;
	size_t i;

	json_array_foreach (rules, i, rule)
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_LAUNCH,
					    .effect = effect,
					    .kind = verb,
					    .subject = report_value(
						    report, json_object_get(rule, "pattern")),
					    .entry = service,
					    .from = json_object_get(rule, "from") });
}

void describe_commands(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "commands", service));) {
		report_purpose(report, service, EFFECT_RESTRICTION, "judges the command line");
		describe_rules(report, service, "deny", EFFECT_RESTRICTION);
		describe_rules(report, service, "ask", EFFECT_RESTRICTION);
		describe_rules(report, service, "allow", EFFECT_GRANT);
		report_say(
			report, SECTION_GUARDS,
			"Some command lines are refused or need a yes at launch: a guard rail, which "
			"does not see what the command goes on to run.");
	}
}
