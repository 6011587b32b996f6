/* The command line that snugc's verbs share. */
#ifndef SNUG_CLI_H
#define SNUG_CLI_H

#include <getopt.h>

#include "compiler/profile/compiler.h"

/* argv[0] is the verb. Returns the exit status; die() exits with EXIT_POLICY. */
typedef int verb_function(int argc, char **argv);

struct verb {
	const char *name;
	verb_function *run;
	const char *arguments, *summary;
};

/* verbs.c. A NULL name ends the table. */
extern const struct verb verbs[];
const struct verb *verb_find(const char *name);
/* The verb that a command line's first word names, or NULL. A directory may have that name too. */
const struct verb *verb_choose(const char *word);

verb_function verb_allow, verb_config, verb_help, verb_key, verb_profile;

verb_function verb_grant, verb_init;

verb_function verb_check, verb_diff, verb_learn, verb_why;

verb_function verb_doctor, verb_fix, verb_selftest;

verb_function verb_shim;

verb_function verb_ask, verb_changes, verb_engine, verb_gc, verb_guard, verb_proxy;
verb_function verb_exec, verb_inspect, verb_ps, verb_stop;

/* Says what is wrong and where help is, and exits with EXIT_USAGE. */
PRINTF_LIKE _Noreturn void usage_error(const char *fmt, ...);

/* A command line, read one option at a time. Start with { .argc = argc, .argv = argv }. */
struct command_line {
	int argc;
	char **argv;
	struct request *select; /* if set, takes -p, -f and --no-defaults */
	char **operands;	/* the words that are no option, up to "--"; NULL ends them */
	size_t operand_count;
	char **command; /* the words after "--", or NULL if there is no "--" */
};

/*
 * Like getopt_long, with `letters` and `names` (which may be NULL) for the verb's own options:
 * returns the next one with optarg set, or -1 at the end. It answers --help, and refuses an
 * unknown option.
 */
int next_option(struct command_line *line, const char *letters, const struct option *names);
/* After the last option: refuses any other number of operands. Words after "--" count as such. */
void expect_operands(struct command_line *line, size_t least, size_t most);
/* Returns the word, or refuses it if it is no date. */
const char *date_argument(const char *word);

/*
 * For verbs that act on what is stored for a directory: the user's variables, target and store.
 * NULL stands for the project that the current directory lies in, or else for that directory.
 */
json_t *variables_for_target(const char *directory);
/* If their target lies in a project that was set up, binds them to that project. */
void bind_enclosing_project(json_t *variables);
/*
 * As variables_for_target(NULL), but a subdirectory may have been a target too. Refuses if
 * `has_own` holds for one on the way up to the project, and says to name it after `command`.
 */
json_t *variables_for_here(bool (*has_own)(const char *store, const void *context),
			   const void *context, const char *command);
/*
 * As variables_for_target. But for NULL, if a sandbox with `helper` runs on a directory on the way
 * up to the project, the nearest such directory is the target.
 */
json_t *variables_for_runs(const char *directory, const char *helper);

/* Writes stdout out, and exits. Nothing is freed first. */
_Noreturn void finish(int status);

#endif
