/* snugc check PLAN: is this what its profiles compile to today? It signs nothing, and needs no key.
 */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/cli/cli.h"
#include "compiler/host/target.h"
#include "compiler/lower/compile.h"
#include "compiler/report/diff/diff.h"
#include "compiler/report/report.h"
#include "executor/lib/host/hostprog.h"

/*
 * The profiles that the user chose. The plan's "profiles" adds their includes, which may have
 * changed.
 */
static json_t *own_selection(const json_t *plan)
{
	json_t *chosen = json_object_get(variable_entry(plan, "SNUG_PROFILES"), "from");

	return chosen && !array_has(chosen, "snug") ? chosen : json_object_get(plan, "profiles");
}

static bool is_verified(const json_t *plan)
{
	AUTO_FREE char *text = json_dumps(plan, JSON_COMPACT);
	AUTO_FREE char *snugx = installed_path("bin/snugx");
	struct host_result result =
		host_program_run((const char *[]){ snugx, "--verify", "-", NULL }, text);

	free(result.output);
	free(result.errors);
	return result.status == 0;
}

/* Whatever the command line does not say is as the plan has it. */
static json_t *compile_again(struct request request, const json_t *plan)
{
	const json_t *command = json_object_get(plan, "command");
	AUTO_FREE char **words = allocate(json_array_size(command) + 1, sizeof(*words));

	if (json_array_size(request.profiles) == 0 && !request.no_defaults) {
		request.profiles = own_selection(plan);
		request.no_defaults = true;
	}
	for (size_t i = 0; i < json_array_size(command); i++)
		words[i] = (char *)json_string_value(json_array_get(command, i));
	request.command = words[0] ? words : NULL;
	request.directory = text_at(json_object_get(plan, "pinned"), "target");
	request.portable = !request.directory;
	/* Only a pinned plan makes the compiler ask the host's programs. */
	request.unverified = request.portable || !is_verified(plan);
	return compile(&request);
}

static const char *cure(struct diff *diff, const struct request *request, const char *file)
{
	struct report *report = diff->after;
	const json_t *plan = report_plan(report);
	const json_t *command = json_object_get(plan, "command");
	const char *target = text_at(json_object_get(plan, "pinned"), "target");
	bool is_own = json_array_size(request->profiles) == 0 && !request->no_defaults;
	const json_t *profiles = is_own ? own_selection(plan) : request->profiles;
	json_t *words = json_pack("[s, s*]", "snugc",
				  is_own || request->no_defaults ? "--no-defaults" : NULL);
	const char *text;
	json_t *item;
	size_t i;

	json_array_foreach (request->files, i, item) {
		json_array_append_new(words, json_string("-f"));
		json_array_append(words, item);
	}
	json_array_append_new(words, json_string("-p"));
	json_array_append_new(words, json_string(report_join(report, profiles, ",")));
	json_array_append_new(words, json_string("-o"));
	json_array_append_new(words, output_string(file));
	json_array_append_new(words, json_string(target ? target : "--portable"));
	if (command)
		json_array_append_new(words, json_string("--"));
	json_array_extend(words, (json_t *)command);
	text = report_words(report, words);
	json_decref(words);
	return text;
}

static void print_difference(struct diff *diff, const struct request *request, const char *file)
{
	report_begin_output(diff->after);
	output_wrapped(
		STYLE_PLAIN,
		report_text(
			diff->after, "%s is stale. Compiled today, it would be%s", file,
			diff->count
				? ":"
				: " the same in meaning, but differ in its notes or in which profile asks for what."),
		0, 2);
	if (diff->count > 0) {
		putchar('\n');
		diff_print(diff);
	}
	fputs("\nTo bring it up to date:\n  ", stdout);
	output_text(STYLE_PLAIN, cure(diff, request, file));
	putchar('\n');
	output_end();
}

int verb_check(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct request request = { 0 };
	struct command_line line = { .argc = argc, .argv = argv, .select = &request };
	bool as_json = false, is_fresh;
	struct diff *diff;
	json_t *plan;

	while (next_option(&line, "", options) != -1)
		as_json = true;
	expect_operands(&line, 1, 1);
	plan = report_read_plan(line.operands[0]);
	distrust_if_project(".");
	diff = diff_new(plan, compile_again(request, plan));
	is_fresh = json_equal(report_plan(diff->before), report_plan(diff->after));
	if (as_json) {
		json_t *result = json_pack("{s:b}", "fresh", is_fresh);

		json_object_update_new(result, diff_json(diff));
		output_json(result);
	} else if (!is_fresh) {
		print_difference(diff, &request, line.operands[0]);
	}
	diff_free(diff);
	json_decref(plan);
	return is_fresh ? 0 : EXIT_NO;
}
