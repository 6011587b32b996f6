/* snugc ps: this user's sandboxes. */
#include <string.h>
#include <time.h>

#include "compiler/cli/cli.h"
#include "compiler/report/output.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/memory.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

#define LONGEST_COMMAND 60
#define MIB (1 << 20)

enum { NAME, ID, PROJECT, PROFILES, AGE, MEMORY, STATE, COMMAND, COLUMNS };

static json_t *or_null(json_t *value)
{
	return value ? json_incref(value) : json_null();
}

/* schema/ps.schema.json describes it. */
static json_t *summary(const json_t *run)
{
	json_int_t memory = flag(run, "running") ? memory_in_use(run) : -1;

	return json_pack("{sO so sO so so sO sI so so so}", "id", member(run, "id"), "name",
			 or_null(*text(run, "name") ? member(run, "name") : NULL), "target",
			 member(run, "target"), "profiles", or_null(member(run, "profiles")),
			 "command", or_null(member(run, "command")), "running",
			 member(run, "running"), "started", number(run, "time") / 1000, "memory",
			 memory < 0 ? json_null() : json_integer(memory), "status",
			 or_null(member(member(run, "exited"), "status")), "cause",
			 or_null(member(member(run, "exited"), "cause")));
}

static char *joined(const json_t *words, const char *separator, const char *if_none)
{
	AUTO_BUFFER struct buffer line = { 0 };
	json_t *word;

	FOR_EACH (word, words)
		buffer_format(&line, "%s%s", word_at ? separator : "",
			      json_is_string(word) ? json_string_value(word) : "");
	return format("%s", line.length ? buffer_text(&line) : if_none);
}

static char *age(json_int_t started)
{
	static const struct {
		json_int_t seconds;
		char letter;
	} units[] = { { 86400, 'd' }, { 3600, 'h' }, { 60, 'm' } };
	json_int_t seconds = time(NULL) > started ? time(NULL) - started : 0;

	FOR_ITEMS (unit, units, ARRAY_LEN(units))
		if (seconds >= 2 * unit->seconds)
			return format("%lld%c", seconds / unit->seconds, unit->letter);
	return format("%llds", seconds);
}

static char *state(const json_t *run)
{
	if (flag(run, "running"))
		return format("running");
	if (!text(run, "cause"))
		return format("no end recorded");
	return format("%s %lld", text(run, "cause"), number(run, "status"));
}

static json_t *row_of(const json_t *run, const char *home)
{
	const char *in_home = path_within(text(run, "target"), home);
	json_t *row = json_array();
	char *cells[COLUMNS] = {
		[NAME] = format("%s", text(run, "name") ? text(run, "name") : "-"),
		[ID] = format("%s", text(run, "id")),
		[PROJECT] =
			format("%s%s", in_home ? "~" : "", in_home ? in_home : text(run, "target")),
		[PROFILES] = joined(member(run, "profiles"), ",", "-"),
		[AGE] = age(number(run, "started")),
		[MEMORY] = json_is_null(member(run, "memory"))
				   ? format("-")
				   : format("%lld MiB", (number(run, "memory") + MIB - 1) / MIB),
		[STATE] = state(run),
		[COMMAND] = joined(member(run, "command"), " ", "(a shell)"),
	};

	for (size_t i = 0; i < COLUMNS; i++) {
		AUTO_FREE char *cell = cells[i], *shown = output_escaped(cell, true);

		append(row, json_string(shown));
	}
	return row;
}

static size_t cells_of(const char *shown)
{
	size_t cells;

	output_fit(shown, strlen(shown), SIZE_MAX, &cells);
	return cells;
}

static void print_table(const json_t *rows, bool with_state)
{
	size_t widths[COLUMNS] = { 0 }, cells;
	json_t *row, *cell;

	FOR_EACH (row, rows)
		FOR_EACH (cell, row)
			if (cells_of(json_string_value(cell)) > widths[cell_at])
				widths[cell_at] = cells_of(json_string_value(cell));
	FOR_EACH (row, rows)
		FOR_EACH (cell, row) {
			const char *shown = json_string_value(cell);
			size_t length =
				output_fit(shown, strlen(shown),
					   cell_at == COMMAND ? LONGEST_COMMAND : SIZE_MAX, &cells);

			if (cell_at == STATE && !with_state)
				continue;
			output_shown(row_at == 0 ? STYLE_BOLD : STYLE_PLAIN, shown, length);
			if (cell_at == COMMAND)
				puts(shown[length] ? "..." : "");
			else
				printf("%*s", (int)(widths[cell_at] - cells + 2), "");
		}
}

int verb_ps(int argc, char **argv)
{
	static const struct option options[] = { { "all", no_argument, NULL, 'a' },
						 { "json", no_argument, NULL, 'j' },
						 { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *variables = user_variables(), *summaries = json_array(), *runs, *run;
	json_t *rows = json_pack("[[ssssssss]]", "NAME", "ID", "PROJECT", "PROFILES", "AGE",
				 "MEMORY", "STATE", "COMMAND");
	bool all = false, as_json = false;

	for (int option; (option = next_option(&line, "a", options)) != -1;)
		if (option == 'a')
			all = true;
		else
			as_json = true;
	expect_operands(&line, 0, 0);
	runs = runs_list(variables, all);
	FOR_EACH (run, runs)
		append(summaries, summary(run));
	if (as_json) {
		output_json(summaries);
		return 0;
	}
	FOR_EACH (run, summaries)
		append(rows, row_of(run, variable(variables, "home")));
	print_table(rows, all);
	return 0;
}
