/*
 * snugc check PLAN: is this what its profiles compile to today, or is it within a ceiling? It signs
 * nothing, and needs no key.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ceiling/ceiling.h"
#include "compiler/cli/cli.h"
#include "compiler/cli/outdated.h"
#include "compiler/host/target.h"
#include "compiler/lower/compile.h"
#include "compiler/report/diff/diff.h"
#include "compiler/report/report.h"
#include "compiler/sign/sign.h"
#include "executor/lib/plan/dates.h"

/*
 * The profiles that the user chose. The plan's "profiles" adds their includes, which may have
 * changed.
 */
static json_t *own_selection(const json_t *plan)
{
	json_t *chosen = json_object_get(variable_entry(plan, "SNUG_PROFILES"), "from");

	return chosen && !array_has(chosen, "snug") ? chosen : json_object_get(plan, "profiles");
}

/* Of a pinned plan. */
static bool is_verified(const json_t *plan)
{
	struct host_result result =
		plan_verify_for(plan, text_at(member(plan, "pinned"), "target"));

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
	request.expires = text_at(plan, "expires");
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
	if (text_at(plan, "expires"))
		json_array_append_new(words,
				      json_sprintf("--expires=%s", text_at(plan, "expires")));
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

static const char *how_it_differs(const struct diff *diff)
{
	if (diff->count == 0)
		return "Compiled today, it would be the same in meaning, but differ in its notes or "
		       "in which profile asks for what.";
	if (staleness_of(diff) == STALE_BY_PROTECTIONS)
		return "The only difference is the protections that this snugc would add:";
	if (staleness_of(diff) == STALE_BY_BUILT_INS)
		return "All that differs comes from snug and its built-in profiles, as after an "
		       "upgrade. Compiled today, it would be:";
	return "Compiled today, it would be:";
}

static void print_difference(struct diff *diff, const struct request *request, const char *file)
{
	report_begin_output(diff->after);
	output_wrapped(STYLE_PLAIN,
		       report_text(diff->after, "%s is stale. %s", file, how_it_differs(diff)), 0,
		       2);
	if (diff->count > 0) {
		putchar('\n');
		diff_print(diff);
	}
	fputs("\nTo bring it up to date:\n  ", stdout);
	output_text(STYLE_PLAIN, cure(diff, request, file));
	putchar('\n');
	output_end();
}

static int check_fresh(json_t *plan, const char *file, const struct request *request, bool as_json)
{
	struct diff *diff = diff_new(plan, compile_again(*request, plan));
	bool is_fresh = json_equal(report_plan(diff->before), report_plan(diff->after));

	if (as_json) {
		json_t *result = json_pack("{s:b, s:b}", "fresh", is_fresh, "only_protections",
					   staleness_of(diff) == STALE_BY_PROTECTIONS);

		json_object_update_new(result, diff_json(diff));
		output_json(result);
	} else if (!is_fresh) {
		print_difference(diff, request, file);
	}
	if (text_at(plan, "expires") && date_has_passed(text_at(plan, "expires")))
		warning("%s has expired; compile it with a later --expires", file);
	diff_free(diff);
	return is_fresh ? 0 : EXIT_NO;
}

/* Without -C, a portable plan is judged for a target that holds none of the plans' other paths. */
static json_t *variables_at_launch(const json_t *plan, const char *directory)
{
	const char *target = "/{project}";

	if (directory && member(plan, "pinned"))
		usage_error("-C is for a portable plan, and this one is pinned to its target");
	if (directory)
		target = variable(variables_for_target(directory), "target");
	return variables_of_host(plan, target);
}

static int check_within(json_t *plan, const char *file, const char *ceiling, const char *directory,
			bool as_json)
{
	struct diff *diff = ceiling_diff((struct ceiling_question){
		report_read_plan(ceiling), plan, variables_at_launch(plan, directory),
		.unverified = !member(plan, "pinned") || !is_verified(plan) });
	bool is_within = diff->totals[WIDENS] == 0;

	if (as_json) {
		output_json(json_pack("{s:b, s:o}", "within", is_within, "changes",
				      diff_changes_json(diff, WIDENS)));
	} else if (!is_within) {
		report_begin_output(diff->after);
		output_wrapped(STYLE_PLAIN,
			       report_text(diff->after,
					   "%s is not within %s. It has more (+), has something "
					   "else (~), or lacks a restriction (-):",
					   file, ceiling),
			       0, 2);
		putchar('\n');
		diff_print_rows(diff, WIDENS);
		output_end();
	}
	diff_free(diff);
	return is_within ? 0 : EXIT_NO;
}

int verb_check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "within", required_argument, NULL, 'w' },
		{ 0 },
	};
	struct request request = { 0 };
	struct command_line line = { .argc = argc, .argv = argv, .select = &request };
	const char *ceiling = NULL, *directory = NULL, *file;
	json_auto_t *plan = NULL;
	bool as_json = false;

	for (int option; (option = next_option(&line, "C:", options)) != -1;)
		if (option == 'w')
			ceiling = optarg;
		else if (option == 'C')
			directory = optarg;
		else
			as_json = true;
	expect_operands(&line, 1, 1);
	file = line.operands[0];
	if (ceiling && (request.profiles || request.files || request.no_defaults))
		usage_error("--within compares two finished plans, so it takes no selection");
	if (!ceiling && directory)
		usage_error("-C goes with --within");
	if (ceiling && strcmp(ceiling, "-") == 0 && strcmp(file, "-") == 0)
		usage_error("only one of the plans can come from standard input");
	plan = report_read_plan(file);
	distrust_if_project(".");
	return ceiling ? check_within(plan, file, ceiling, directory, as_json)
		       : check_fresh(plan, file, &request, as_json);
}
