/* --explain: the plan as a screen of prose. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "compiler/report/model.h"
#include "compiler/report/report.h"

#define MARGIN 9
/* A list is cut short past this many bytes, and sooner if it only tells what is prevented. */
#define LONGEST_LIST 160
#define LONGEST_GUARDS 72

static const struct {
	const char *label, *key;
} sections[SECTION_COUNT] = {
	[SECTION_READS] = { "Reads", "reads" },	      [SECTION_CHANGES] = { "Changes", "changes" },
	[SECTION_REACHES] = { "Reaches", "reaches" }, [SECTION_USES] = { "Uses", "uses" },
	[SECTION_GUARDS] = { "Guards", "guards" },    [SECTION_KEEPS] = { "Keeps", "keeps" },
	[SECTION_LACKS] = { "Lacks", "lacks" },	      [SECTION_RISKS] = { "Risks", "risks" },
};

/* How many of a list's items fit in `room` bytes; at least two are always named. */
static size_t items_within(const json_t *list, size_t room)
{
	size_t count = 0;

	for (size_t used = 0; count < json_array_size(list); count++) {
		used += json_string_length(json_array_get(list, count)) + strlen(", ");
		if (used > room && count >= 2)
			break;
	}
	return count;
}

const char *report_fill_in(struct report *report, const char *sentence, json_t *items, size_t room)
{
	const char *slot = json_is_object(items) ? strstr(sentence, "{}") : NULL;
	json_t *list = set_members(items);
	const char *series = report_series(report, list, items_within(list, room));

	json_decref(list);
	if (!slot)
		return sentence;
	return report_text(report, "%.*s%s%s", (int)(slot - sentence), sentence, series, slot + 2);
}

static json_t *sentences_of(struct report *report, enum section section, size_t room)
{
	json_t *sentences = json_array();
	const char *sentence;
	json_t *items;

	json_object_foreach (report->prose[section], sentence, items)
		json_array_append_new(sentences,
				      output_string(report_fill_in(report, sentence, items, room)));
	return sentences;
}

const char *report_summary(struct report *report)
{
	const json_t *command = json_object_get(report->plan, "command");
	const json_t *profiles = json_object_get(report->plan, "profiles");
	const char *target = report_target(report);

	return report_text(report, "A sandbox for %s%s%s, made from %s.",
			   target ? target : "any user and any project",
			   command ? " that runs only: " : "", report_words(report, command),
			   json_array_size(profiles) ? report_series(report, profiles, SIZE_MAX)
						     : "no profile");
}

static void print_section(struct report *report, enum section section, const json_t *sentences)
{
	const char *label = sections[section].label;
	json_t *sentence;
	size_t i;

	output_text(section == SECTION_RISKS ? STYLE_YELLOW : STYLE_BOLD, label);
	printf("%*s", (int)(MARGIN - strlen(label)), "");
	if (section == SECTION_LACKS)
		output_wrapped(STYLE_PLAIN,
			       report_text(report, "It has no access to %s.",
					   report_series(report, sentences, SIZE_MAX)),
			       MARGIN, MARGIN);
	else if (section != SECTION_RISKS)
		output_wrapped(STYLE_PLAIN, report_join(report, sentences, " "), MARGIN, MARGIN);
	else
		json_array_foreach (sentences, i, sentence) {
			printf("%*s- ", i ? MARGIN : 0, "");
			output_wrapped(STYLE_PLAIN, json_string_value(sentence), MARGIN + 2,
				       MARGIN + 2);
		}
}

static void print_text(struct report *report)
{
	output_wrapped(STYLE_PLAIN, report_summary(report), 0, 2);
	putchar('\n');
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		json_t *sentences = sentences_of(
			report, section, section == SECTION_GUARDS ? LONGEST_GUARDS : LONGEST_LIST);

		if (json_array_size(sentences) > 0 && section == SECTION_RISKS)
			putchar('\n');
		if (json_array_size(sentences) > 0)
			print_section(report, section, sentences);
		json_decref(sentences);
	}
	output_end();
}

static json_t *as_json_object(struct report *report)
{
	json_t *object = report_json_head(report);

	json_object_set_new(object, "summary", output_string(report_summary(report)));
	for (enum section section = 0; section < SECTION_COUNT; section++)
		json_object_set_new(object, sections[section].key,
				    sentences_of(report, section, SIZE_MAX));
	return object;
}

void report_explain(json_t *plan, const char *risk, bool as_json)
{
	struct report *report = report_new(plan, variables_of_plan(plan, true));

	if (risk)
		report_say(report, SECTION_RISKS, "%s", risk);
	if (as_json) {
		output_json(as_json_object(report));
	} else {
		report_begin_output(report);
		print_text(report);
	}
	report_free(report);
}

void report_explain_unpaged(json_t *plan)
{
	struct report *report = report_new(plan, variables_of_plan(plan, true));

	print_text(report);
	report_free(report);
}
