/* A diff as a table, in a sentence and as JSON; the widenings come first in each. */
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

const char *verdict_heading(enum verdict verdict)
{
	return verdicts[verdict].heading;
}

const struct row *change_row(const struct change *change)
{
	return change->after ? change->after : change->before;
}

json_t *diff_in_order(const struct diff *diff, enum verdict verdict)
{
	json_t *numbers = json_array();

	for (int in_engine = 0; in_engine <= 1; in_engine++)
		for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
			FOR_ITEMS (c, diff->changes, diff->count)
				if (c->verdict == verdict && change_row(c)->fact.topic == topic &&
				    change_row(c)->in_engine == in_engine)
					append(numbers, json_integer(c - diff->changes));
	return numbers;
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

struct change_words change_words(const struct diff *diff, const struct change *change)
{
	const struct row *row = change_row(change);

	return (struct change_words){ .kind = kind_text(diff->after, row),
				      .subject = row->fact.subject,
				      .detail = row->fact.detail,
				      .was = former(diff->after, change),
				      .from = report_join(diff->after, fact_from(&row->fact), " "),
				      .remark = remark_on(change) };
}

static void print_change(const struct diff *diff, const struct change *change)
{
	struct change_words words = change_words(diff, change);
	const char *mark = change->before ? "-" : "+";

	if (words.was)
		words.detail = report_text(diff->after, "%s%s(was %s)", words.detail,
					   *words.detail ? " " : "", words.was);
	print_row(&(struct cells){ words.was ? "~" : mark, verdicts[change->verdict].style,
				   words.kind, words.subject, words.detail, words.from,
				   words.remark });
}

void diff_print_rows(const struct diff *diff, enum verdict verdict)
{
	json_auto_t *numbers = diff_in_order(diff, verdict);
	json_t *item;

	FOR_EACH (item, numbers)
		print_change(diff, &diff->changes[json_integer_value(item)]);
}

static void print_signers(const struct diff *diff)
{
	output_text(STYLE_BOLD, "Another signer");
	putchar('\n');
	print_row(&(struct cells){ "-", .kind = "signer", .subject = diff_signer(diff, false) });
	print_row(
		&(struct cells){ "+", STYLE_YELLOW, "signer", .subject = diff_signer(diff, true) });
}

void diff_print(const struct diff *diff)
{
	bool is_first = !diff_changes_signer(diff);

	if (diff_changes_signer(diff))
		print_signers(diff);
	else if (diff->count == 0)
		puts("The two plans mean the same.");
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (diff->totals[verdict] == 0)
			continue;
		fputs(is_first ? "" : "\n", stdout);
		is_first = false;
		output_text(STYLE_BOLD, verdicts[verdict].heading);
		putchar('\n');
		diff_print_rows(diff, verdict);
	}
}

const char *change_filler(const struct change *change)
{
	const struct fact *fact = &change_row(change)->fact;
	bool is_filled = strcmp(fact->kind, "given") == 0 || strcmp(fact->kind, "file") == 0;

	return is_filled ? text(fact->entry, "service") : NULL;
}

static void print_rows_briefly(const struct diff *diff, enum verdict verdict)
{
	json_auto_t *numbers = diff_in_order(diff, verdict), *counts = json_object();
	const char *helper;
	json_t *item;

	FOR_EACH (item, numbers) {
		const struct change *change = &diff->changes[json_integer_value(item)];

		helper = change_filler(change);
		if (helper)
			json_object_set_new(counts, helper,
					    json_integer(number(counts, helper) + 1));
		else
			print_change(diff, change);
	}
	json_object_foreach (counts, helper, item)
		print_row(&(struct cells){ verdict == WIDENS ? "+" : "-", verdicts[verdict].style,
					   "given",
					   report_text(diff->after, "files and variables: %lld",
						       json_integer_value(item)),
					   .detail = report_text(diff->after, "by %s", helper) });
}

void diff_print_briefly(const struct diff *diff)
{
	if (diff->totals[NEITHER] == diff->count)
		diff_print(diff);
	for (enum verdict verdict = 0; verdict < NEITHER; verdict++) {
		if (diff->totals[verdict] == 0)
			continue;
		output_text(STYLE_BOLD, verdicts[verdict].heading);
		putchar('\n');
		print_rows_briefly(diff, verdict);
	}
}

const char *change_phrase(const struct diff *diff, const struct change *change)
{
	struct change_words words = change_words(diff, change);
	const char *const parts[] = { words.subject, words.detail };
	const char *phrase = words.kind;

	FOR_ITEMS (part, parts, ARRAY_LEN(parts))
		if (**part && strcmp(*part, "optional") != 0)
			phrase = report_text(diff->after, "%s %s", phrase, *part);
	return *words.from ? report_text(diff->after, "%s (%s)", phrase, words.from) : phrase;
}

/* What helpers fill in follows from another change, which says more. */
static bool is_filled_in(const struct change *change)
{
	return member(change_row(change)->fact.entry, "service") &&
	       !member(change_row(change)->fact.entry, "store");
}

/* The list may be cut short, so one of each kind and profile comes first. */
json_t *diff_widenings(const struct diff *diff)
{
	json_auto_t *numbers = diff_in_order(diff, WIDENS), *last = json_array();
	json_auto_t *seen = json_object();
	json_t *phrases = json_array(), *item;

	FOR_EACH (item, numbers) {
		const struct change *change = &diff->changes[json_integer_value(item)];
		struct change_words words = change_words(diff, change);
		const char *sort = report_text(diff->after, "%s %s", words.kind, words.from);

		append(is_filled_in(change) || member(seen, sort) ? last : phrases,
		       output_string(report_text(diff->after, "%s %s",
						 change->after ? "has" : "lacks",
						 change_phrase(diff, change))));
		set_add(seen, sort);
	}
	json_array_extend(phrases, last);
	return phrases;
}

json_t *diff_changes_json(const struct diff *diff, enum verdict verdict)
{
	json_auto_t *numbers = diff_in_order(diff, verdict);
	json_t *changes = json_array(), *item;

	FOR_EACH (item, numbers) {
		const struct change *change = &diff->changes[json_integer_value(item)];
		json_t *before = change->before ? row_json(diff->before, change->before) : NULL;
		json_t *after = change->after ? row_json(diff->after, change->after) : NULL;

		append(changes,
		       json_pack("{s:s, s:o?, s:o?, s:s?}", "verdict", verdicts[verdict].name,
				 "before", before, "after", after, "remark", change->remark));
	}
	return changes;
}

json_t *diff_json(const struct diff *diff)
{
	json_t *changes = json_array(), *signers = NULL;

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		json_auto_t *part = diff_changes_json(diff, verdict);

		json_array_extend(changes, part);
	}
	if (diff_changes_signer(diff))
		signers = json_pack("{s:s, s:s}", "before", diff_signer(diff, false), "after",
				    diff_signer(diff, true));
	return json_pack("{s:b, s:s, s:s, s:o*, s:o}", "widens", diff->totals[WIDENS] > 0, "before",
			 report_digest(diff->before), "after", report_digest(diff->after),
			 "signers", signers, "changes", changes);
}
