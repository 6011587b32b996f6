/* snugc inspect [RUN]: what a run did, from its record. */
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/report/output.h"
#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/read.h"

/* Nothing tells of a lock's end, or of a write on another machine, so the record is polled. */
#define PAUSE_MICROSECONDS 100000

struct reading {
	const char *id;
	int record;
	bool is_running;
	json_t *events; /* all so far */
};

/* The lock is asked first: once it has gone, what is then read is all that there will be. */
static void read_on(struct reading *reading)
{
	json_auto_t *more = NULL;

	reading->is_running = record_holder(reading->record) != 0;
	more = (reading->is_running ? record_read : record_read_rest)(reading->record);
	json_array_extend(reading->events, more);
}

static json_t *account_so_far(const struct reading *reading)
{
	return account_of(reading->id, reading->events, reading->is_running);
}

static void print_json_line(const json_t *event)
{
	json_dumpf(event, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
	putchar('\n');
}

/* Totals are written again and again. */
static bool is_news(json_t *seen, const json_t *event)
{
	AUTO_FREE char *subject = subject_of(event);
	bool was_seen = subject && member(seen, subject);

	if (subject)
		set_add(seen, subject);
	return !was_seen;
}

static void follow(struct reading *reading, bool as_json)
{
	json_auto_t *account = account_so_far(reading), *seen = json_object(), *whole = NULL;
	size_t shown = 0;

	if (!as_json) {
		print_beginning(account);
		putchar('\n');
	}
	for (;; read_on(reading)) {
		for (json_t *event; (event = json_array_get(reading->events, shown)); shown++)
			if (as_json)
				print_json_line(event);
			else if (is_news(seen, event))
				print_event(account, event);
		output_end();
		if (!reading->is_running)
			break;
		usleep(PAUSE_MICROSECONDS);
	}
	whole = account_so_far(reading);
	if (!as_json)
		print_conclusion(whole);
}

static void report(const struct reading *reading, bool as_json)
{
	json_auto_t *account = account_so_far(reading);

	if (as_json) {
		output_json(json_incref(account));
		return;
	}
	output_begin(NULL);
	print_account(account);
	output_end();
}

int verb_inspect(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' },
						 { "follow", no_argument, NULL, 'F' },
						 { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	struct reading reading = { .events = json_array() };
	bool as_json = false, follows = false;
	json_t *variables;

	for (int option; (option = next_option(&line, "", options)) != -1;)
		if (option == 'j')
			as_json = true;
		else
			follows = true;
	expect_operands(&line, 0, 1);
	if (line.operands[0] && !*line.operands[0])
		usage_error("the name of the run is empty; leave it out for this project's latest");
	failure_status = EXIT_NO;
	variables = variables_for_target(NULL);
	reading.id = record_find(variables, variable(variables_for_target("."), "target"),
				 line.operands[0]);
	reading.record = record_of_run(variables, reading.id);
	if (reading.record < 0)
		die("cannot read the record of %s: %m; check its mode, in the state directory that "
		    "`snugc config` shows",
		    reading.id);
	read_on(&reading);
	if (follows)
		follow(&reading, as_json);
	else
		report(&reading, as_json);
	return 0;
}
