/* --dry-run: every fact of the plan, with the profiles that asked for it. */
#include <stdio.h>
#include <string.h>

#include "compiler/report/model.h"
#include "compiler/report/report.h"

static const char *const headings[TOPIC_COUNT] = {
	[TOPIC_LAUNCH] = "Conditions of launch",
	[TOPIC_FILES] = "Files",
	[TOPIC_CHANGES] = "Watched and held changes",
	[TOPIC_ENVIRONMENT] = "Environment",
	[TOPIC_NETWORK] = "Network",
	[TOPIC_IDENTITY] = "Accounts and secrets",
	[TOPIC_DESKTOP] = "Desktop",
	[TOPIC_SYSCALLS] = "System calls that fail",
	[TOPIC_LIMITS] = "Limits",
	[TOPIC_SERVICES] = "Processes and services",
	[TOPIC_ENGINE] = "Containers",
};

/* The plan's own note on an entry, and the report's. */
static const char *note_of(struct report *report, const struct fact *fact)
{
	bool is_entry_itself = fact->topic == TOPIC_FILES || fact->topic == TOPIC_ENVIRONMENT ||
			       fact->topic == TOPIC_SYSCALLS;
	const char *noted = is_entry_itself ? text_at(fact->entry, "note") : NULL;

	if (noted && fact->note && strcmp(noted, fact->note) != 0)
		return report_text(report, "%s; %s", fact->note, noted);
	return noted ? noted : fact->note;
}

/* Lists of the launch's, such as the forbidden targets, take one row each. */
static bool continues(const struct row *row, const struct row *next)
{
	const struct fact *a = &row->fact, *b = &next->fact;

	return a->topic == TOPIC_LAUNCH && b->topic == TOPIC_LAUNCH && a->entry == b->entry &&
	       row->in_engine == next->in_engine && strcmp(a->kind, b->kind) == 0 && !*a->detail &&
	       !*b->detail;
}

/* Returns the last row that it has printed. */
static const struct row *print_fact(struct report *report, const struct row *row)
{
	const struct row *end = report->rows + report->row_count;
	const struct fact *fact = &row->fact;
	const char *from = report_join(report, fact_from(fact), " ");
	json_t *subjects = json_pack("[o]", output_string(fact->subject));

	for (; row + 1 < end && continues(row, row + 1); row++)
		json_array_append_new(subjects, output_string(row[1].fact.subject));
	print_row(&(struct cells){ .kind = fact->kind,
				   .subject = report_join(report, subjects, ", "),
				   .detail = fact->detail,
				   .from = *from || fact->topic == TOPIC_LAUNCH ? from : "snug",
				   .note = note_of(report, fact) });
	json_decref(subjects);
	return row;
}

static void print_heading(const char *text)
{
	putchar('\n');
	output_text(STYLE_BOLD, text);
	putchar('\n');
}

/* What every sandbox has comes last, so that what sets this one apart is read first. */
enum origin { ORIGIN_CHOSEN, ORIGIN_SYSTEM, ORIGIN_SNUG, ORIGIN_COUNT };

static enum origin origin_of(const struct fact *fact)
{
	const json_t *from = fact_from(fact);

	if (json_array_size(from) != 1 ||
	    (fact->topic != TOPIC_FILES && fact->topic != TOPIC_ENVIRONMENT))
		return ORIGIN_CHOSEN;
	if (array_has(from, "@sys"))
		return ORIGIN_SYSTEM;
	return array_has(from, "snug") ? ORIGIN_SNUG : ORIGIN_CHOSEN;
}

static void print_legend(struct report *report)
{
	static const char *const kinds[][2] = {
		{ "ro", "read-only" },
		{ "rw", "writable" },
		{ "overlay", "a throw-away copy, unless it is kept" },
		{ "staged", "changes held for review" },
		{ "cache", "its own, and lasting" },
		{ "tmpfs", "its own, in memory" },
		{ "file", "generated" },
		{ "protect", "made read-only" },
		{ "hide", "made empty" },
		{ "pin", "cannot be renamed" },
	};
	json_t *used = json_array();

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		for (size_t j = 0; j < report->tree.count; j++)
			if (node_is(&report->tree.nodes[j], kinds[i][0])) {
				json_array_append_new(
					used, json_sprintf("%s: %s.", kinds[i][0], kinds[i][1]));
				break;
			}
	fputs("  ", stdout);
	output_wrapped(STYLE_DIM,
		       report_text(report, "(The deepest entry decides a path. %s)",
				   report_join(report, used, " ")),
		       2, 3);
	json_decref(used);
}

static void print_topic(struct report *report, enum topic topic, bool in_engine)
{
	const struct row *end = report->rows + report->row_count;
	bool is_first = true;

	for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
		for (const struct row *row = report->rows; row < end; row++) {
			if (row->fact.topic != topic || row->in_engine != in_engine ||
			    origin_of(&row->fact) != origin)
				continue;
			if (is_first)
				print_heading(
					report_text(report, "%s%s", headings[topic],
						    in_engine ? ", for the container engine" : ""));
			if (is_first && topic == TOPIC_FILES && !in_engine)
				print_legend(report);
			is_first = false;
			row = print_fact(report, row);
		}
}

static void print_shares(struct report *report)
{
	const char *what;
	json_t *unused;

	print_heading("Shared by two runs on this target");
	json_object_foreach (report->shares, what, unused) {
		fputs("  - ", stdout);
		print_prose(what, 4, 6);
	}
	if (json_object_size(report->shares) == 0)
		puts("  nothing");
}

static void print_text(struct report *report)
{
	report_begin_output(report);
	print_prose(report_summary(report), 0, 4);
	output_wrapped(STYLE_DIM, report_text(report, "Digest: %s", report_digest(report)), 0, 4);
	for (int in_engine = 0; in_engine <= 1; in_engine++) {
		for (enum topic topic = TOPIC_FILES; topic < TOPIC_COUNT; topic++)
			print_topic(report, topic, in_engine);
		print_topic(report, TOPIC_LAUNCH, in_engine);
	}
	print_shares(report);
	output_end();
}

json_t *row_json(struct report *report, const struct row *row)
{
	static const char *const effects[] = {
		[EFFECT_UNKNOWN] = "unknown",
		[EFFECT_GRANT] = "grant",
		[EFFECT_RESTRICTION] = "restriction",
		[EFFECT_NEUTRAL] = "neutral",
	};
	const struct fact *fact = &row->fact;
	const char *note = note_of(report, fact);

	return json_pack(
		"{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o?}", "view",
		row->in_engine ? "engine" : "sandbox", "topic", topic_names[fact->topic], "effect",
		effects[fact->effect], "kind", output_string(fact->kind), "subject",
		output_string(fact->subject), "detail", output_string(fact->detail), "from",
		fact_from(fact) ? json_deep_copy(fact_from(fact)) : json_pack("[s]", "snug"),
		"note", note ? output_string(note) : NULL);
}

static json_t *as_json_object(struct report *report)
{
	json_t *object = report_json_head(report);
	json_t *facts = json_array();

	for (size_t i = 0; i < report->row_count; i++)
		json_array_append_new(facts, row_json(report, &report->rows[i]));
	json_object_set_new(object, "facts", facts);
	json_object_set_new(object, "shared", set_members(report->shares));
	return object;
}

void report_dry_run(json_t *plan, bool as_json)
{
	struct report *report = report_new(plan, variables_of_plan(plan, true));

	if (as_json)
		output_json(as_json_object(report));
	else
		print_text(report);
	report_free(report);
}
