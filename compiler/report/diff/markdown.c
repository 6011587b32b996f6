/*
 * A diff as a comment for a pull request: the verdict, the new risks, and then each change. The
 * plans' text appears only in code spans, where nothing is markup, a link or a mention.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "compiler/profile/load.h"
#include "compiler/report/diff/diff.h"

/* Further risks are collapsed, unless they are ways out. */
#define MOST_RISKS_SHOWN 5
#define FEWEST_FOLDED 3

/* The fence outruns any backticks in the text. */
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

/* Markdown is not read in a <summary>. */
static void print_html_code(const char *text)
{
	AUTO_FREE char *shown = output_escaped(text, true);

	fputs("<code>", stdout);
	for (const char *c = shown; *c; c++)
		if (strchr("<>&", *c))
			printf("&#%d;", *c);
		else
			putchar(*c);
	fputs("</code>", stdout);
}

static bool is_plain_word(const char *word)
{
	for (; *word; word++)
		if (!isalnum((unsigned char)*word) && *word != '\'' && *word != '-')
			return false;
	return true;
}

static void print_words(char *words)
{
	for (char *word; (word = strsep(&words, " ")); fputs(words ? " " : "", stdout)) {
		size_t start = strspn(word, "("), end = strlen(word);
		AUTO_FREE char *core = NULL;

		while (end > start && strchr(".,:;)", word[end - 1]))
			end--;
		core = format("%.*s", (int)(end - start), word + start);
		printf("%.*s", (int)start, word);
		if (is_plain_word(core))
			fputs(core, stdout);
		else
			print_code("", core, "");
		fputs(word + end, stdout);
	}
}

/* A plan's text may hold backticks too, so all from the first to the last is one span. */
static void print_sentence(const char *sentence)
{
	AUTO_FREE char *copy = format("%s", sentence);
	char *first = strchr(copy, '`'), *last = strrchr(copy, '`');

	if (first == last || first == copy || first[-1] != ' ' || !strchr(" .,", last[1]) ||
	    strspn(last + 1, ".,") != strcspn(last + 1, " ")) {
		print_words(copy);
		return;
	}
	*first = *last = '\0';
	print_words(copy);
	print_code("", first + 1, "");
	print_words(last + 1);
}

static void print_verdict(const struct diff *diff)
{
	const char *before = diff_signer(diff, false), *after = diff_signer(diff, true);

	if (diff->totals[WIDENS] > 0)
		printf("### The sandbox gets wider%s\n",
		       diff_changes_signer(diff) ? ", and the plan has another signer" : "");
	else if (diff_changes_signer(diff))
		puts("### The plan has another signer, and the sandbox gets no wider");
	else
		puts(diff->count ? "### The sandbox gets no wider"
				 : "### The sandbox is unchanged");
	if (!diff_changes_signer(diff))
		return;
	print_code("\nThe signer is now ", after, "");
	print_code(", and was ", before, "");
	puts(". The holder of a key that you trust can run programs as you, so check whose it is.");
}

static void print_risks(const struct diff *diff)
{
	json_auto_t *risks = diff->totals[WIDENS] > 0 ? diff_new_risks(diff) : NULL;
	size_t count = json_array_size(risks);
	bool is_collapsed = false;
	json_t *risk;

	if (count > 0)
		puts("\n**New risks**, the worst first\n");
	FOR_EACH (risk, risks) {
		bool is_way_out = risk_is_way_out(json_string_value(risk));

		if (!is_collapsed && !is_way_out && risk_at >= MOST_RISKS_SHOWN &&
		    count > risk_at + 1) {
			printf("\n<details><summary>%zu lesser risks</summary>\n\n",
			       count - risk_at);
			is_collapsed = true;
		}
		printf("%zu. %s", risk_at + 1, is_way_out ? "**Outside the sandbox:** " : "");
		print_sentence(json_string_value(risk));
		putchar('\n');
	}
	if (is_collapsed)
		puts("\n</details>");
}

static void print_item(const struct diff *diff, const struct change *change)
{
	struct change_words words = change_words(diff, change);
	const char *verb = change->before ? "Removes" : "Adds";

	printf("- %s", words.was ? "Now" : verb);
	print_code(" ", words.kind, "");
	print_code(" ", words.subject, "");
	print_code(" ", words.detail, "");
	print_code(" (was ", words.was, ")");
	print_code(", from ", words.from, "");
	if (change->remark)
		printf(": %s", change->remark);
	else
		print_code(": ", words.remark, "");
	putchar('\n');
}

static bool has_profile(const struct report *report, const char *name)
{
	return array_has(member(report->plan, "profiles"), name);
}

/* Of several built-in profiles that ask for one thing, the one that came or went has brought it. */
static const char *built_in_behind(const struct diff *diff, const struct fact *fact)
{
	const char *found = NULL;
	json_t *item;

	FOR_EACH (item, fact_from(fact)) {
		const char *name = json_string_value(item);

		if (!name || (!builtin_text(name) && strcmp(name, "snug") != 0))
			return NULL;
		if (builtin_text(name) &&
		    (!found || has_profile(diff->before, name) != has_profile(diff->after, name)))
			found = name;
	}
	return found;
}

/* The built-in profile, or else the helper that fills it, under which a change is folded; or "". */
static const char *fold_of(const struct diff *diff, const struct change *change)
{
	const char *name = built_in_behind(diff, &change_row(change)->fact);

	if (!name)
		name = change_filler(change);
	return name ? name : "";
}

static const struct change *change_at(const struct diff *diff, const json_t *number)
{
	return &diff->changes[json_integer_value(number)];
}

static void print_summary(const struct diff *diff, const char *fold, const json_t *numbers)
{
	json_auto_t *counts = json_object();
	const char *kind, *separator = ": ";
	json_t *item;

	FOR_EACH (item, numbers) {
		const struct change *change = change_at(diff, item);

		kind = change_words(diff, change).kind;
		kind = report_text(diff->after, "%s%s", change->after ? "" : "removed ",
				   strcmp(kind, "given") == 0 ? "variable" : kind);
		json_object_set_new_nocheck(counts, kind, json_integer(number(counts, kind) + 1));
	}
	fputs(builtin_text(fold) ? "<summary>" : "<summary>What is filled in by ", stdout);
	print_html_code(fold);
	if (builtin_text(fold) && has_profile(diff->before, fold) != has_profile(diff->after, fold))
		fputs(has_profile(diff->after, fold) ? " is added" : " is removed", stdout);
	json_object_foreach (counts, kind, item) {
		printf("%s%lld ", separator, json_integer_value(item));
		print_html_code(kind);
		separator = ", ";
	}
	puts("</summary>\n");
}

static bool is_folded(const char *fold, const json_t *numbers)
{
	return *fold && json_array_size(numbers) >= FEWEST_FOLDED;
}

static void print_changes(const struct diff *diff, enum verdict verdict)
{
	json_auto_t *numbers = diff_in_order(diff, verdict), *folds = json_object();
	const char *fold, *gap = "\n";
	json_t *item, *folded;

	FOR_EACH (item, numbers) {
		fold = verdict == NEITHER ? "" : fold_of(diff, change_at(diff, item));
		if (!member(folds, fold))
			json_object_set_new(folds, fold, json_array());
		json_array_append(member(folds, fold), item);
	}
	FOR_EACH (item, numbers) {
		fold = verdict == NEITHER ? "" : fold_of(diff, change_at(diff, item));
		if (is_folded(fold, member(folds, fold)))
			continue;
		fputs(gap, stdout);
		gap = "";
		print_item(diff, change_at(diff, item));
	}
	json_object_foreach (folds, fold, folded) {
		if (!is_folded(fold, folded))
			continue;
		fputs("\n<details>", stdout);
		print_summary(diff, fold, folded);
		FOR_EACH (item, folded)
			print_item(diff, change_at(diff, item));
		puts("\n</details>");
	}
}

void diff_print_markdown(const struct diff *diff)
{
	print_verdict(diff);
	print_risks(diff);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (diff->totals[verdict] == 0)
			continue;
		printf(verdict == NEITHER ? "\n<details><summary>%s (%zu)</summary>\n"
					  : "\n**%s** (%zu)\n",
		       verdict_heading(verdict), diff->totals[verdict]);
		print_changes(diff, verdict);
		if (verdict == NEITHER)
			puts("\n</details>");
	}
	printf("\nDigest of the new plan: `%s`\n", report_digest(diff->after));
}
