#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/runs/choose.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"

/* clang-format off */
const struct verb verbs[] = {
	{ "init", verb_init, "[-y] [SELECT] [DIR]", "propose this project's profiles, and remember them" },
	{ "grant", verb_grant, "[--remove] [-C DIR] [PROFILE[,PROFILE] | ro|rw PATH [at PATH] | hide|device|optional PATH | path|path-first DIR | host NAME | env NAME | port|publish N | carry|omit TOOL:KEY | line TOML]...",
	  "add to this project's set-up, take from it, or print it" },
	{ "profile", verb_profile, "list | show NAME | tree [NAME...] | dot [NAME...] | schema  [-f FILE] [--json]",
	  "show the profiles that there are" },
	{ "config", verb_config, "[--json]", "show the preferences, and where snug keeps its files" },
	{ "key", verb_key, "show | list [--json] | trust FILE [--for DIR]... [--until DATE] | untrust FILE|KEY|COMMENT",
	  "show your signing key, and choose whose plans you trust" },
	{ "allow", verb_allow, "FILE...", "approve a project's profile file, as it is now, for -f" },

	{ "check", verb_check, "[SELECT | --within CEILING [-C DIR]] [--json] PLAN", "tell whether a plan is what its profiles compile to today, or is within a ceiling" },
	{ "diff", verb_diff, "[--markdown | --json] OLD NEW", "show how two plans differ in meaning, widenings first" },
	{ "why", verb_why, "[SELECT | --plan FILE] [-C DIR] [--write | --command] [--json] PATH|VARIABLE|COMMAND|HOST|--settings", "name the grant that gives it, or the lines that would" },
	{ "learn", verb_learn, "[SELECT] [--json] [DIR] -- COMMAND...", "run a command confined, and suggest a profile for what it missed" },

	{ "ps", verb_ps, "[-a] [--json]", "list the running sandboxes, or with -a the ended ones too" },
	{ "exec", verb_exec, "[RUN] [--cwd DIR] [--timeout TIME] [--status-fd N] [-- COMMAND...]", "run a command, or a shell, in a running sandbox" },
	{ "stop", verb_stop, "[RUN]", "end a running sandbox" },
	{ "inspect", verb_inspect, "[RUN] [--json] [--follow]", "show what a run did; by default this project's latest" },

	{ "changes", verb_changes, "[list|diff|apply|discard|undo|recover] [--all] [--name NAME] [-C DIR] [PATH...]",
	  "review what runs under @target-review wrote, and apply or drop it" },
	{ "guard", verb_guard, "[--accept] [--json] [DIR]", "show what @guard has found and nobody has accepted, or accept it" },
	{ "proxy", verb_proxy, "[DIR]", "open a running sandbox's HTTP doors to your browser" },
	{ "ask", verb_ask, "[DIR]", "decide on the unlisted hosts that a running sandbox tries" },
	{ "engine", verb_engine, "list [--json] [DIR] | gc [--all | DIR]", "show the container stores and their sizes, or remove them" },
	{ "gc", verb_gc, "[--dry-run] [--json] [--gone DIR | --drop-caches DIR]", "show what snug keeps on disk, and remove that of projects that are gone" },
	{ "shim", verb_shim, "[--remove] PROGRAM... | [--json]", "make a program always run in its project's sandbox, or list those that do" },

	{ "doctor", verb_doctor, "[--json]", "try each mechanism on this host, and give the cure for any that fails" },
	{ "fix", verb_fix, "[apparmor | subuid] [-w]", "show the changes that this host needs from root, or with -w make them" },
	{ "selftest", verb_selftest, "[--json] [SELECT | PLAN]", "start a sandbox, and measure each layer from inside" },

	{ "help", verb_help, "[VERB | keys | schema]", "show this, a verb's usage, the profile keys, or a plan's schema" },
	{ 0 },
};
/* clang-format on */

const struct verb *verb_find(const char *name)
{
	for (const struct verb *verb = verbs; verb->name; verb++)
		if (strcmp(verb->name, name) == 0)
			return verb;
	return NULL;
}

/* The verbs of version 0.1.0. Never add to these. */
static bool is_original(const char *name)
{
	static const char *const original[] = {
		"allow", "ask",	 "changes", "check", "config",	"diff",	 "doctor",   "engine",
		"fix",	 "help", "key",	    "learn", "profile", "proxy", "selftest", "why",
	};

	for (size_t i = 0; i < ARRAY_LEN(original); i++)
		if (strcmp(original[i], name) == 0)
			return true;
	return false;
}

/* A running sandbox could make such a directory, so as not to be stopped or joined. */
static bool is_about_a_run_here(const char *word)
{
	json_auto_t *variables = NULL, *runs = NULL, *found = NULL;
	AUTO_FREE char *here = getcwd(NULL, 0);

	if (!here || (strcmp(word, "stop") != 0 && strcmp(word, "exec") != 0))
		return false;
	variables = user_variables();
	runs = runs_list(variables, false);
	found = runs_matching(runs, NULL, here);
	return json_array_size(found) > 0;
}

/*
 * `snug doctor` must never run a shell in a directory called doctor, nor the other way round. A
 * later verb gives way to the directory, because that command line worked before the verb existed.
 */
const struct verb *verb_choose(const char *word)
{
	const struct verb *verb = word ? verb_find(word) : NULL;
	struct stat status;

	if (!verb || stat(word, &status) < 0 || !S_ISDIR(status.st_mode))
		return verb;
	if (is_original(word) || is_about_a_run_here(word))
		usage_error("\"%s\" is both a verb and a directory here: for the directory write "
			    "`%s ./%s`, and for the verb `%s --verb %s`",
			    word, program_name, word, program_name, word);
	warning("taking \"%s\" for the directory here; for the verb write `%s --verb %s`", word,
		program_name, word);
	return NULL;
}
