/* Describes watched and staged changes: which are prevented, and which are only detected. */
#include <string.h>

#include "compiler/features/review/review.h"
#include "compiler/report/model.h"

/* In a sentence, the project's own paths read better without "{target}/". */
static const char *in_prose(const char *path)
{
	const char *rest = path_within(path, "{target}");

	return rest && *rest ? rest + 1 : path;
}

/* What `other` can do in the directory that a watched or held path, or pattern, starts with. */
static enum level level_at(struct report *other, const struct fact *fact)
{
	const char *in_home = path_within(fact->subject, "~");
	const char *template = in_home ? report_text(other, "{home}%s", in_home) : fact->subject;
	const char *star = strchr(template, '*');
	const char *slash = star ? memrchr(template, '/', (size_t)(star - template)) : NULL;

	if (slash)
		template = report_text(other, "%.*s", (int)(slash - template), template);
	if (!is_template(template) || !starts_with_directory(template))
		return LEVEL_WRITE;
	/* A path may be a link to any other in the project. */
	if (path_within(template, "{target}"))
		template = "{target}";
	return tree_partial_exposure(&other->tree, report_expand(other, template)).level;
}

static bool cannot_write_there(struct report *other, const struct fact *fact)
{
	return level_at(other, fact) < LEVEL_WRITE;
}

static bool cannot_stage_there(struct report *other, const struct fact *fact)
{
	return level_at(other, fact) < LEVEL_STAGE;
}

static void describe_watched(struct report *report, const json_t *service, const char *template)
{
	const char *path = report_path(report, template);
	const char *at = is_template(template) ? report_expand(report, template) : "";
	bool prevented = at[0] == '/' && node_is(tree_access(&report->tree, at).decider, "protect");

	report_fact(report,
		    &(struct fact){ .topic = TOPIC_CHANGES,
				    .effect = EFFECT_RESTRICTION,
				    .kind = "watch",
				    .subject = path,
				    .note = prevented ? "prevented if it exists; else only detected"
						      : "only detected, at exit",
				    .entry = service,
				    .implied = cannot_write_there });
	if (prevented)
		report_say(
			report, SECTION_GUARDS,
			"A change is prevented only where the path exists at launch: a new file, or "
			"one that the host replaces, is only detected at exit.");
	else
		report_list(report, SECTION_GUARDS,
			    "Changes to {} are not prevented, only detected at exit.",
			    in_prose(path));
}

static void describe_held(struct report *report, const json_t *service, const char *template)
{
	const char *path = report_path(report, template);

	report_fact(report, &(struct fact){ .topic = TOPIC_CHANGES,
					    .effect = EFFECT_RESTRICTION,
					    .kind = "hold",
					    .subject = path,
					    .note = "applied only when named",
					    .entry = service,
					    .implied = cannot_stage_there });
	report_list(report, SECTION_GUARDS, "Its changes to {} are applied only if you name them.",
		    in_prose(path));
}

static void describe_paths(struct report *report, const json_t *service, const char *key,
			   void (*describe)(struct report *, const json_t *, const char *))
{
	json_t *config = json_object_get(service, "config"), *path;
	size_t index;

	if (!json_is_array(json_object_get(config, key)))
		return;
	json_array_foreach (report_take(report, config, key), index, path)
		describe(report, service, report_value(report, path));
}

void describe_review(struct report *report)
{
	json_t *service = NULL;

	while ((service = report_service(report, "watch", service))) {
		report_purpose(report, service, EFFECT_NEUTRAL, "reports watched changes at exit");
		describe_paths(report, service, "paths", describe_watched);
		report_say(report, SECTION_GUARDS,
			   "This is a guard rail, and no boundary: see `snugc guard` after a run.");
	}
	while ((service = report_service(report, "staged", service))) {
		report_purpose(report, service, EFFECT_NEUTRAL,
			       "locks the staged changes, and counts them at exit");
		describe_paths(report, service, "hold", describe_held);
	}
}
