/* snugc diff OLD NEW: exits with 1 if the new plan allows anything that the old one did not. */
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/report/diff/diff.h"
#include "compiler/report/report.h"

static void print(struct diff *diff, int format)
{
	if (format == 'j') {
		output_json(diff_json(diff));
		return;
	}
	if (format == 'm') {
		diff_print_markdown(diff);
	} else {
		report_begin_output(diff->after);
		diff_print(diff);
	}
	output_end();
}

int verb_diff(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "markdown", no_argument, NULL, 'm' },
		{ 0 },
	};
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *before, *after;
	struct diff *diff;
	int format = 0, status;

	for (int option; (option = next_option(&line, "", options)) != -1; format = option)
		if (format && format != option)
			usage_error("choose one of --json and --markdown");
	expect_operands(&line, 2, 2);
	if (strcmp(line.operands[0], "-") == 0 && strcmp(line.operands[1], "-") == 0)
		usage_error("only one of the plans can come from standard input");
	before = report_read_plan(line.operands[0]);
	after = report_read_plan(line.operands[1]);
	diff = diff_new(before, after);
	print(diff, format);
	status = diff->totals[WIDENS] > 0 ? EXIT_NO : 0;
	diff_free(diff);
	json_decref(before);
	json_decref(after);
	return status;
}
