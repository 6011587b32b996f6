/* Describes the patterns of `hide` and `protect`. */
#include "compiler/features/wildcards/wildcards.h"
#include "compiler/report/model.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static bool is_well_formed(const json_t *patterns)
{
	json_t *entry;

	FOR_EACH (entry, patterns)
		if (!text(entry, "at") || !is_template(text(entry, "at")) ||
		    (!text_is(entry, "kind", "hide") && !text_is(entry, "kind", "protect")))
			return false;
	return json_is_array(patterns);
}

static void describe_pattern(struct report *report, const json_t *entry)
{
	const char *pattern = report_path(report, text(entry, "at"));
	bool optional = flag(entry, "optional");

	report_fact(report, &(struct fact){ .topic = TOPIC_FILES,
					    .effect = EFFECT_RESTRICTION,
					    .kind = text(entry, "kind"),
					    .subject = pattern,
					    .detail = optional ? "optional" : NULL,
					    .rank = optional,
					    .note = "matched at launch",
					    .entry = entry });
	report_list(report, SECTION_GUARDS,
		    text_is(entry, "kind", "hide") ? "It cannot see what matches {} at launch."
						   : "It cannot change what matches {} at launch.",
		    pattern);
}

/* Version 0.1.0 wrote a pattern as a mount, which covers only a file of that very name. */
static void warn_of_literal_stars(struct report *report)
{
	json_t *entry;

	FOR_EACH (entry, member(report_plan(report), "mounts"))
		if (is_pattern(text(entry, "at")) &&
		    (text_is(entry, "kind", "hide") || text_is(entry, "kind", "protect")))
			report_list(
				report, SECTION_RISKS,
				"In this plan the * in {} is no wildcard. If it is meant as one, "
				"compile the plan again.",
				report_path(report, text(entry, "at")));
}

void describe_wildcards(struct report *report)
{
	json_t *service = NULL, *entry;

	warn_of_literal_stars(report);
	while ((service = report_service(report, "match", service))) {
		json_t *config = member(service, "config");

		report_purpose(report, service, EFFECT_NEUTRAL, "matches patterns at launch");
		if (!is_well_formed(member(config, "patterns")))
			continue;
		FOR_EACH (entry, report_take(report, config, "patterns"))
			describe_pattern(report, entry);
		report_say(report, SECTION_GUARDS, "A pattern does not cover files made later.");
	}
}
