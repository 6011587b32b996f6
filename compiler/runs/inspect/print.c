/*
 * Lays an account out. All text is escaped here, and only snug's own begins in the first columns,
 * so that nothing of the sandbox's can pass for a line of the report.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "compiler/report/output.h"
#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/entries.h"

#define AUTO_TELLING __attribute__((cleanup(telling_end)))

enum { LABEL_CELLS = 8, FOLD_INDENT = 14 };

static void telling_end(struct telling *t)
{
	json_decref(t->lines);
	arena_free(&t->arena);
}

static struct telling telling_of(const json_t *account)
{
	const char *target = text(account, "target");

	/* No path lies below ".", so all are then shown whole. */
	return (struct telling){ .target = target ? target : ".", .lines = json_array() };
}

/* Off a terminal a line stays whole, to be searched for. */
static void print_line(const char *label, enum style style, const char *line)
{
	size_t column = (size_t)printf("  %-*s  ", LABEL_CELLS, label);

	if (output_is_terminal()) {
		output_wrapped(style, line, column, FOLD_INDENT);
		return;
	}
	output_text(style, line);
	putchar('\n');
}

static void print_heading(const char *heading)
{
	putchar('\n');
	output_text(STYLE_BOLD, heading);
	putchar('\n');
}

static const char *date_text(struct telling *t, const json_t *milliseconds)
{
	time_t seconds = (time_t)(json_integer_value(milliseconds) / 1000);
	struct tm parts;
	char date[64];

	if (!json_is_integer(milliseconds) || !localtime_r(&seconds, &parts) ||
	    !strftime(date, sizeof(date), "%F %T", &parts))
		return "-";
	return PHRASE("%s", date);
}

/* Without the date, if that is the day of the launch. */
static const char *time_text(struct telling *t, const json_t *account, const json_t *milliseconds)
{
	const char *date = date_text(t, milliseconds);
	const char *launched = date_text(t, member(account, "launched"));
	size_t day = strcspn(date, " ") + 1;

	return strchr(date, ' ') && strncmp(date, launched, day) == 0 ? date + day : date;
}

static const char *duration_text(struct telling *t, double milliseconds)
{
	double seconds = milliseconds / 1000;

	if (seconds < 120)
		return PHRASE("%.1f seconds", seconds);
	return seconds < 7200 ? PHRASE("%.0f minutes", seconds / 60)
			      : PHRASE("%.1f hours", seconds / 3600);
}

static bool is_listing_hosts(const json_t *account)
{
	return text_is(account, "network", "none") && has_helper(account, "gateway");
}

static const char *network_text(const json_t *account)
{
	if (is_listing_hosts(account))
		return "only the hosts that were allowed";
	if (text_is(account, "network", "egress"))
		return "the internet";
	if (text_is(account, "network", "host"))
		return "the host's own";
	if (text_is(account, "network", "none") && has_helper(account, "forward"))
		return "only the ports that were granted";
	return text(account, "network");
}

static void print_fact(const char *label, const char *fact)
{
	if (fact)
		print_line(label, STYLE_PLAIN, fact);
}

void print_beginning(const json_t *account)
{
	AUTO_TELLING struct telling telling = telling_of(account);
	struct telling *t = &telling;
	const char *name = text(account, "name"), *verb = text(account, "for");

	output_text(STYLE_BOLD,
		    PHRASE("Run %s%s", text(account, "id"), name ? PHRASE(" (%s)", name) : ""));
	putchar('\n');
	print_fact("Project", text(account, "target"));
	print_fact("Command", command_text(t, member(account, "command")));
	print_fact("Run by", verb ? PHRASE("snugc %s", verb) : NULL);
	if (json_array_size(member(account, "profiles")))
		print_fact("Profiles", command_text(t, member(account, "profiles")));
	print_fact("Network", network_text(account));
	print_fact("Plan", text(account, "digest"));
	print_fact("Signer", text(account, "signer"));
	print_fact("Began", date_text(t, member(account, "launched")));
}

static const char *ending_text(struct telling *t, const json_t *account)
{
	const json_t *end = member(account, "exited"), *launched = member(account, "launched");
	/* The line of the start may be among those that are damaged. */
	bool never_started =
		json_is_null(member(account, "started")) && !number(account, "damaged_bytes");
	const char *when = time_text(t, account, member(end, "time"));

	if (json_is_null(end) && flag(account, "running"))
		return "not yet; it is running";
	if (json_is_null(end) && never_started)
		return "before the command started: the launch was refused, or snug was killed";
	if (json_is_null(end))
		return "no end is recorded: snug was killed, the machine stopped, or its disk was full";
	if (json_is_integer(launched))
		when = PHRASE("%s, after %s", when,
			      duration_text(t, (double)number(end, "time") -
						       json_number_value(launched)));
	if (never_started)
		return PHRASE("%s: the command never started (status %lld)", when,
			      number(end, "status"));
	return PHRASE("%s: the command %s", when, end_text(t, end));
}

static void print_ending(const json_t *account)
{
	AUTO_TELLING struct telling telling = telling_of(account);
	struct telling *t = &telling;

	print_fact("Ended", ending_text(t, account));
	if (number(account, "peak_memory"))
		print_fact("Memory", PHRASE("%s at the peak, for the whole sandbox",
					    size_text(t, number(account, "peak_memory"))));
	else if (number(account, "largest_process"))
		print_fact("Memory", PHRASE("%s at the peak, for its largest process",
					    size_text(t, number(account, "largest_process"))));
	if (number(account, "memory_kills"))
		print_fact("Killed", PHRASE("%lld of its processes, at limits.memory",
					    number(account, "memory_kills")));
	if (number(account, "cpu_ms"))
		print_fact("CPU time", duration_text(t, (double)number(account, "cpu_ms")));
}

static bool is_alarming(const json_t *event)
{
	return json_is_false(member(event, "allowed")) ||
	       json_is_false(member(event, "succeeded")) || flag(event, "this_run");
}

/* Adds its sentences to `said`: for each the first and the last event that it tells of. */
static void gather(json_t *said, const json_t *account, json_t *event)
{
	AUTO_TELLING struct telling telling = telling_of(account);
	struct telling *t = &telling;
	json_t *line;

	if (kind_of(event)->tell)
		kind_of(event)->tell(t, event);
	FOR_EACH (line, t->lines) {
		const char *sentence = PHRASE("%s%s", json_string_value(line),
					      flag(event, "shortened") ? " (shortened)" : "");
		json_t *earlier = member(said, sentence);

		bytes_put(said, sentence,
			  json_pack("{sO sO sI}", "first",
				    earlier ? member(earlier, "first") : event, "last", event,
				    "count", number(earlier, "count") + 1));
	}
}

static void print_gathered(const json_t *account, json_t *said, bool alarming)
{
	const char *sentence;
	json_t *of;

	json_object_foreach (said, sentence, of) {
		AUTO_TELLING struct telling telling = telling_of(account);
		struct telling *t = &telling;
		const char *line = sentence;

		if (is_alarming(member(of, "first")) != alarming)
			continue;
		if (number(of, "count") > 1)
			line = PHRASE("%s (%lld times, until %s)", sentence, number(of, "count"),
				      time_text(t, account, member(member(of, "last"), "time")));
		print_line(time_text(t, account, member(member(of, "first"), "time")),
			   alarming ? STYLE_YELLOW : STYLE_PLAIN, line);
	}
}

/* Whether this run's record would have such events, so that it means something to have none. */
static bool is_expected(const json_t *account, const char *list)
{
	bool has_ended = !json_is_null(member(account, "exited"));

	if (strcmp(list, "hosts") == 0)
		return is_listing_hosts(account);
	if (strcmp(list, "lookups") == 0)
		return text_is(account, "network", "egress");
	if (strcmp(list, "signatures") == 0)
		return has_helper(account, "ssh-filter");
	if (strcmp(list, "containers") == 0)
		return has_helper(account, "containers");
	if (strcmp(list, "guard") == 0)
		return has_ended && has_helper(account, "watch");
	return strcmp(list, "staged") == 0 && has_ended && has_helper(account, "staged");
}

/* What is repeated stands once, and what was refused comes first. */
static void print_list(const json_t *account, const struct kind *kind)
{
	json_auto_t *said = json_object();
	json_t *event;

	FOR_EACH (event, member(account, kind->list))
		gather(said, account, event);
	if (json_object_size(said) == 0 &&
	    !(flag(account, "kept") && is_expected(account, kind->list)))
		return;
	print_heading(kind->heading);
	if (json_object_size(said) == 0)
		puts("  none recorded");
	print_gathered(account, said, true);
	print_gathered(account, said, false);
}

static void print_unseen(const json_t *account)
{
	json_t *sentence;

	print_heading("Not in this record");
	FOR_EACH (sentence, member(account, "unseen")) {
		fputs("  - ", stdout);
		output_wrapped(STYLE_PLAIN, json_string_value(sentence), strlen("  - "),
			       strlen("  - "));
	}
}

void print_account(const json_t *account)
{
	print_beginning(account);
	print_ending(account);
	FOR_ITEMS (kind, kinds, kind_count)
		if (kind->list)
			print_list(account, kind);
	print_unseen(account);
}

void print_event(const json_t *account, json_t *event)
{
	json_auto_t *said = json_object();

	gather(said, account, event);
	print_gathered(account, said, is_alarming(event));
}

/* The lines so far had only the first figures of each total. */
void print_conclusion(const json_t *account)
{
	putchar('\n');
	print_ending(account);
	FOR_ITEMS (kind, kinds, kind_count)
		if (kind->about)
			print_list(account, kind);
	print_unseen(account);
}
