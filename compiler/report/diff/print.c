/* A diff as a table, as Markdown and as JSON; the widenings come first in each. */
#include <stdio.h>
#include <string.h>

#include "compiler/report/diff/diff.h"

static const struct {
	const char *heading, *name;
	enum style style;
} verdicts[VERDICT_COUNT] = {
	[WIDENS] = { "Wider", "widens", STYLE_RED },
	[NARROWS] = { "Narrower", "narrows", STYLE_GREEN },
	[NEITHER] = { "Neither wider nor narrower", "neither", STYLE_PLAIN },
};

typedef void change_function(const struct diff *diff, const struct change *change, void *data);

static const struct row *row_of(const struct change *change)
{
	return change->after ? change->after : change->before;
}

static void each_change(const struct diff *diff, enum verdict verdict, change_function *function,
			void *data)
{
	for (int in_engine = 0; in_engine <= 1; in_engine++)
		for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
			FOR_ITEMS (c, diff->changes, diff->count)
				if (c->verdict == verdict && row_of(c)->fact.topic == topic &&
				    row_of(c)->in_engine == in_engine)
					function(diff, c, data);
}

/* What a changed row was: its kind, its detail, or both. NULL for any other change. */
static const char *former(struct report *report, const struct change *change)
{
	const struct fact *before, *after;

	if (!change->before || !change->after)
		return NULL;
	before = &change->before->fact;
	after = &change->after->fact;
	if (strcmp(before->kind, after->kind) == 0 && *before->detail)
		return before->detail;
	return report_text(report, "%s%s%s", before->kind, *before->detail ? " " : "",
			   before->detail);
}

static const char *kind_text(struct report *report, const struct row *row)
{
	if (row->fact.topic == TOPIC_NETWORK && strcmp(row->fact.kind, "mode") == 0)
		return "network";
	return report_text(report, "%s%s%s", row->in_engine ? "engine " : "",
			   row->fact.topic == TOPIC_SYSCALLS ? "deny " : "", row->fact.kind);
}

static const char *remark_on(const struct change *change)
{
	if (change->remark || !change->after || change->verdict == NARROWS)
		return change->remark;
	return change->after->fact.note;
}

static void print_change(const struct diff *diff, const struct change *change, void *unused)
{
	struct report *report = diff->after;
	const struct fact *fact = &row_of(change)->fact;
	const char *was = former(report, change);
	const char *mark = change->before ? "-" : "+";

	(void)unused;
	print_row(&(struct cells){ .mark = was ? "~" : mark,
				   .style = verdicts[change->verdict].style,
				   .kind = kind_text(report, row_of(change)),
				   .subject = fact->subject,
				   .detail = was ? report_text(report, "%s%s(was %s)", fact->detail,
							       *fact->detail ? " " : "", was)
						 : fact->detail,
				   .from = report_join(report, fact_from(fact), " "),
				   .note = remark_on(change) });
}

void diff_print(const struct diff *diff)
{
	bool is_first = true;

	if (diff->count == 0)
		puts("The two plans mean the same.");
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (diff->totals[verdict] == 0)
			continue;
		fputs(is_first ? "" : "\n", stdout);
		is_first = false;
		output_text(STYLE_BOLD, verdicts[verdict].heading);
		putchar('\n');
		each_change(diff, verdict, print_change, NULL);
	}
}

/* In a code span nothing is markup, a link or a mention. Its fence outruns any backticks in it. */
static void print_code(const char *before, const char *text, const char *after)
{
	AUTO_FREE char *shown = output_escaped(text ? text : "", true);
	size_t fence = 1;

	if (!*shown)
		return;
	for (const char *c = shown; (c = strchr(c, '`')); c += strspn(c, "`"))
		if (strspn(c, "`") >= fence)
			fence = strspn(c, "`") + 1;
	fputs(before, stdout);
	for (size_t i = 0; i < fence; i++)
		putchar('`');
	printf(fence > 1 ? " %s " : "%s", shown);
	for (size_t i = 0; i < fence; i++)
		putchar('`');
	fputs(after, stdout);
}

static void print_item(const struct diff *diff, const struct change *change, void *unused)
{
	struct report *report = diff->after;
	const struct fact *fact = &row_of(change)->fact;
	const char *was = former(report, change);
	const char *verb = change->before ? "Removes" : "Adds";

	(void)unused;
	printf("- %s", was ? "Now" : verb);
	print_code(" ", kind_text(report, row_of(change)), "");
	print_code(" ", fact->subject, "");
	print_code(" ", fact->detail, "");
	print_code(" (was ", was, ")");
	print_code(", from ", report_join(report, fact_from(fact), " "), "");
	if (change->remark)
		printf(": %s", change->remark);
	else
		print_code(": ", remark_on(change), "");
	putchar('\n');
}

void diff_print_markdown(const struct diff *diff)
{
	if (diff->totals[WIDENS] > 0)
		puts("### The sandbox gets wider");
	else
		puts(diff->count ? "### The sandbox gets no wider"
				 : "### The sandbox is unchanged");
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (diff->totals[verdict] == 0)
			continue;
		printf("\n**%s** (%zu)\n\n", verdicts[verdict].heading, diff->totals[verdict]);
		each_change(diff, verdict, print_item, NULL);
	}
	printf("\nDigest of the new plan: `%s`\n", report_digest(diff->after));
}

static void append_change(const struct diff *diff, const struct change *change, void *array)
{
	json_array_append_new(
		array,
		json_pack("{s:s, s:o?, s:o?, s:s?}", "verdict", verdicts[change->verdict].name,
			  "before", change->before ? row_json(diff->before, change->before) : NULL,
			  "after", change->after ? row_json(diff->after, change->after) : NULL,
			  "remark", change->remark));
}

json_t *diff_json(const struct diff *diff)
{
	json_t *changes = json_array();

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		each_change(diff, verdict, append_change, changes);
	return json_pack("{s:b, s:s, s:s, s:o}", "widens", diff->totals[WIDENS] > 0, "before",
			 report_digest(diff->before), "after", report_digest(diff->after),
			 "changes", changes);
}
