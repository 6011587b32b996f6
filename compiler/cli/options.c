#include "compiler/cli/cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/host/project.h"
#include "compiler/profile/diag.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/dates.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/util/json.h"

#define MOST_OPTIONS 24

enum { OPERAND = 1, NO_DEFAULTS = 0x1000, HELP };

void usage_error(const char *fmt, ...)
{
	char message[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	failure_status = EXIT_USAGE;
	die("%s; see `snugc help`", message);
}

static void add_word(json_t **array, const char *word, size_t length)
{
	*array = *array ? *array : json_array();
	json_array_append_new(*array, json_stringn_nocheck(word, length));
}

static void add_profiles(struct request *select, const char *names)
{
	do {
		size_t length;

		names += strspn(names, " ");
		length = strcspn(names, ", ");
		if (!length)
			usage_error("-p takes profiles' names, with commas between them");
		add_word(&select->profiles, names, length);
		names += length + strspn(names + length, " ");
		names += *names == ',';
	} while (*names);
}

/* These abbreviations worked in version 0.1.0, before other options began with the same letters. */
static size_t add_abbreviations(struct option *all, size_t count)
{
	static const char *const kept[][2] = { { "e", "explain" },
					       { "ex", "explain" },
					       { "exp", "explain" },
					       { "n", "no-defaults" } };

	for (size_t i = 0, listed = count; i < listed; i++)
		for (size_t k = 0; k < ARRAY_LEN(kept) && count < MOST_OPTIONS; k++)
			if (strcmp(all[i].name, kept[k][1]) == 0)
				all[count++] = (struct option){ kept[k][0], no_argument, NULL,
								all[i].val };
	return count;
}

static void list_options(const struct command_line *line, const struct option *names,
			 struct option *all)
{
	size_t count = 0;

	all[count++] = (struct option){ "help", no_argument, NULL, HELP };
	if (line->select)
		all[count++] = (struct option){ "no-defaults", no_argument, NULL, NO_DEFAULTS };
	for (; names && names->name && count < MOST_OPTIONS; names++)
		all[count++] = *names;
	all[add_abbreviations(all, count)] = (struct option){ 0 };
}

_Noreturn static void refuse_option(const char *word, int problem, const struct option *all)
{
	AUTO_FREE char *name = format("%.*s", (int)strcspn(word, "="), word);
	struct guess guess = { .word = name + strspn(name, "-") };

	if (problem == ':')
		usage_error("%s needs a value", word);
	for (; all->name; all++)
		guess_offer(&guess, all->name);
	if (guess.best && guess.distance)
		usage_error("unknown option %s (did you mean --%s?)", word, guess.best);
	usage_error("unknown option %s (a command and its options go after \"--\")", word);
}

int next_option(struct command_line *line, const char *letters, const struct option *names)
{
	AUTO_FREE char *spec =
		format("-:h%s%s", line->select ? "p:f:" : "", letters ? letters : "");
	struct option all[MOST_OPTIONS + 1];

	list_options(line, names, all);
	if (!line->operands) {
		line->operands = allocate((size_t)line->argc + 1, sizeof(*line->operands));
		optind = 0;
	}
	for (;;) {
		int before = optind ? optind : 1;
		int option = getopt_long(line->argc, line->argv, spec, all, NULL);

		if (option == -1 && optind > before)
			line->command = line->argv + optind;
		if (option == OPERAND)
			line->operands[line->operand_count++] = optarg;
		else if (option == 'p' && line->select)
			add_profiles(line->select, optarg);
		else if (option == 'f' && line->select)
			add_word(&line->select->files, optarg, strlen(optarg));
		else if (option == NO_DEFAULTS && line->select)
			line->select->no_defaults = true;
		else if (option == 'h' || option == HELP)
			finish(verb_help(verb_find(line->argv[0]) ? 2 : 1,
					 (char *[]){ line->argv[0], line->argv[0], NULL }));
		else if (option == '?' || option == ':')
			refuse_option(line->argv[before], option, all);
		else
			return option;
	}
}

void expect_operands(struct command_line *line, size_t least, size_t most)
{
	for (; line->command && *line->command; line->command++)
		line->operands[line->operand_count++] = *line->command;
	if (line->operand_count < least)
		usage_error("%s needs more: %s", line->argv[0],
			    verb_find(line->argv[0]) ? verb_find(line->argv[0])->arguments : "");
	if (line->operand_count > most)
		usage_error("%s does not take %s", line->argv[0], line->operands[most]);
}

const char *date_argument(const char *word)
{
	if (!date_read(word, &(time_t){ 0 }))
		usage_error("%s is no date; write " DATE_FORMS, word);
	return word;
}

void bind_enclosing_project(json_t *variables)
{
	struct compiler c = { .variables = variables };
	const char *top = project_find(&c, variable(variables, "target")).top;

	if (top)
		bind_target(variables, top);
	arena_free(&c.arena);
}

json_t *variables_for_target(const char *directory)
{
	const char *named = directory ? directory : ".";
	json_t *variables = user_variables();
	struct link_rule rule = { variable(variables, "home"), NULL, NULL };
	AUTO_FREE char *target = realpath(named, NULL);

	if (!target)
		die("cannot find %s: %m; name the project's directory", named);
	if (has_planted_link(&rule, named))
		die("the way to %s has a link that a sandbox could have planted; if %s is the project "
		    "that you mean, name that",
		    strcmp(named, ".") == 0 ? "this directory" : named, target);
	bind_target(variables, target);
	if (!directory)
		bind_enclosing_project(variables);
	return variables;
}

json_t *variables_for_here(bool (*has_own)(const char *store, const void *context),
			   const void *context, const char *command)
{
	json_t *project = variables_for_target(NULL);
	json_auto_t *variables = variables_for_target(".");
	AUTO_FREE char *directory = format("%s", variable(variables, "target"));
	const char *top = variable(project, "target");

	for (; strlen(directory) > strlen(top); *strrchr(directory, '/') = '\0') {
		bind_target(variables, directory);
		if (has_own(variable(variables, "store"), context))
			die("%s was a target itself, and lies in the project %s; name the one that you mean, with `%s DIR`",
			    directory, top, command);
	}
	return project;
}

json_t *variables_for_runs(const char *directory, const char *helper)
{
	json_t *variables = variables_for_target(directory), *run;
	json_auto_t *here = variables_for_target(directory ? directory : ".");
	json_auto_t *runs = runs_list(variables, false);

	FOR_EACH (run, runs)
		if (has_helper(run, helper) &&
		    path_within(variable(here, "target"), text(run, "target")) &&
		    path_within(text(run, "target"), variable(variables, "target")))
			bind_target(variables, text(run, "target"));
	return variables;
}

void finish(int status)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		die("cannot write the output: %m; check where it goes");
	_exit(status);
}
