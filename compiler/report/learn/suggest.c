/* Decides which of the missed paths to suggest. The command chose them, and may be hostile. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/profile/compiler.h"
#include "compiler/report/learn/learn.h"
#include "compiler/report/why/why.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

struct learner {
	struct report *report;
	json_t *wanted;	    /* the host's path, to the key that would grant it */
	json_t *looked_for; /* the set of directories that were only looked for */
	json_t *installed;  /* the set of paths that a program needs whole */
	json_t *links;	    /* a link's path, to its target */
	json_t *programs;   /* the set of binds into /snug/bin */
	json_t *searched;   /* the set of directories to put on PATH */
	json_t *withheld;   /* a path as people read it, to the reason */
	json_t *builtins;
};

void misses_add(json_t *misses, const struct miss *miss)
{
	json_int_t code = 2 * (json_int_t)miss->want + miss->creates;
	const json_t *known = json_object_get(misses, miss->path);

	if (!known || json_integer_value(known) < code)
		json_object_set_new_nocheck(misses, miss->path, json_integer(code));
}

static bool holds_snugs_own(struct report *report, const char *path)
{
	const char *own;
	json_t *unused;

	json_object_foreach (report->tree.private, own, unused)
		if (path_within(own, path) || path_within(path, own))
			return true;
	return false;
}

static const char *reason_to_withhold(struct report *report, const char *path, bool to_write)
{
	if (path_within(variable(report->variables, "home"), path) || !strchr(path + 1, '/') ||
	    (path_within(variable(report->variables, "target"), path) && !to_write))
		return "too wide";
	if (suspected_store(report, path) || holds_snugs_own(report, path))
		return "may hold secrets";
	if (to_write && is_obeyed_by_host(report, path))
		return "the host runs what is written there";
	return NULL;
}

static void withhold(struct learner *learner, const char *path, const char *reason)
{
	json_object_set_new_nocheck(learner->withheld, report_abbreviate(learner->report, path),
				    json_string(reason));
}

/* Whether `path` may be suggested, under its own name and under its real one. */
static bool may_suggest(struct learner *learner, const char *path, bool to_write, bool say_why)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *reason = reason_to_withhold(learner->report, path, to_write);

	if (!reason && real)
		reason = reason_to_withhold(learner->report, real, to_write);
	if (reason && say_why)
		withhold(learner, path, reason);
	return real && !reason;
}

static void note_builtin(struct learner *learner, const char *path)
{
	const char *builtin = builtin_granting(learner->report, path);

	if (builtin)
		json_object_set_new(learner->builtins, builtin, json_true());
}

static void add_needs(struct learner *learner, const struct needs *needs)
{
	const char *path;
	json_t *unused;

	json_object_foreach (needs->paths, path, unused)
		if (!member(learner->wanted, path))
			json_object_set_new(learner->wanted, path, json_string("ro"));
	json_object_update(learner->installed, needs->paths);
	json_object_update(learner->links, needs->links);
	json_object_foreach (needs->searched, path, unused)
		set_add(learner->searched, profile_path(learner->report, path));
}

/* A file that stands alone, outside any installation, is judged like any other. */
static bool may_suggest_files(struct learner *learner, const struct needs *needs)
{
	const char *path;
	json_t *unused;

	json_object_foreach (needs->paths, path, unused)
		if (is_program(path) && !may_suggest(learner, path, false, true))
			return false;
	return true;
}

/* Returns false if no profile can grant what the program needs. */
static bool learn_program(struct learner *learner, const char *program, bool by_name)
{
	struct report *report = learner->report;
	AUTO_NEEDS struct needs needs = program_needs(report, program, by_name);
	const char *bind;

	if (!can_be_granted(report, &needs))
		return false;
	if (!may_suggest_files(learner, &needs))
		return true;
	if (!look_up(report, program).access.grant)
		note_builtin(learner, program);
	bind = by_name ? bind_for_command(report, &needs, program) : NULL;
	if (bind)
		set_add(learner->programs, bind);
	else
		add_needs(learner, &needs);
	return true;
}

/* A search for a command starts in /snug/bin, so a miss there names one that was looked for. */
static void learn_command(struct learner *learner, const char *name)
{
	struct report *report = learner->report;
	const char *program = command_inside(report, name) ? NULL : command_on_host(report, name);

	if (program)
		learn_program(learner, program, true);
}

static void want(struct learner *learner, const struct lookup *lookup, enum want want,
		 bool is_directory)
{
	struct wish wish = wish_for(learner->report, lookup, want == WANT_WRITE);
	bool only_looked_for = want == WANT_LOOK && is_directory;

	if (!may_suggest(learner, lookup->path, want == WANT_WRITE, !only_looked_for))
		return;
	if (!wish.key) {
		withhold(learner, lookup->path, "no profile can name it");
		return;
	}
	if (!text_is(learner->wanted, wish.path, "rw"))
		json_object_set_new(learner->wanted, wish.path, json_string(wish.key));
	if (only_looked_for)
		json_object_set_new(learner->looked_for, wish.path, json_true());
	if (wish.link)
		json_object_set_new(learner->links, wish.link, json_string(wish.path));
	note_builtin(learner, lookup->path);
}

static void learn_path(struct learner *learner, const char *path, enum want wanted, bool creates)
{
	struct lookup lookup = look_up(learner->report, path);
	AUTO_FREE char *parent = format("%s", lookup.path);
	struct stat status;

	/* A program that is there is missed too, if its interpreter is not. */
	if (wanted <= WANT_READ && is_program(path) && !node_restricts(lookup.access.decider) &&
	    !is_sandboxs_own(&lookup) && !path_within(path, "/proc") &&
	    learn_program(learner, path, false))
		return;
	if (creates && access(lookup.path, F_OK) < 0 && path_go_up(parent))
		lookup = look_up(learner->report, parent);
	if (stat(lookup.path, &status) < 0 || is_sandboxs_own(&lookup) ||
	    path_within(lookup.path, "/proc") || path_within(lookup.path, "/snug") ||
	    lookup.access.level > (wanted == WANT_WRITE ? LEVEL_READ : LEVEL_NONE))
		return;
	if (node_restricts(lookup.access.decider))
		withhold(learner, lookup.path, "a profile hides or protects it");
	else if (S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode))
		withhold(learner, lookup.path, "it leads to a program outside the sandbox");
	else if (path_within(lookup.path, "/dev") && !S_ISCHR(status.st_mode))
		withhold(learner, lookup.path, "too wide");
	else if (wanted != WANT_SOCKET)
		want(learner, &lookup, wanted, S_ISDIR(status.st_mode));
}

/* A directory that was only looked for is there once anything in it is granted. */
static void drop_implied_directories(struct learner *learner)
{
	json_t *paths = set_members(learner->wanted), *path;
	size_t i;

	json_array_foreach (paths, i, path) {
		AUTO_FREE char *above = format("%s", json_string_value(path));

		while (path_go_up(above))
			if (member(learner->looked_for, above) &&
			    !member(learner->installed, above) &&
			    text_is(learner->wanted, above, "ro"))
				json_object_del(learner->wanted, above);
	}
	json_decref(paths);
}

static bool is_covered(const json_t *wanted, const char *path, const char *key)
{
	AUTO_FREE char *above = format("%s", path);

	while (path_go_up(above))
		if (text_is(wanted, above, key) || text_is(wanted, above, "rw"))
			return true;
	return false;
}

static json_t *gather(struct learner *learner)
{
	struct report *report = learner->report;
	json_t *result = json_pack("{s:o, s:[], s:[], s:[], s:o, s:o, s:[]}", "ro",
				   set_members(learner->programs), "rw", "devices", "symlink",
				   "path", set_members(learner->searched), "builtins",
				   set_members(learner->builtins), "withheld");
	AUTO_FREE const char **wanted = sorted_keys(learner->wanted);
	AUTO_FREE const char **links = sorted_keys(learner->links);
	AUTO_FREE const char **withheld = sorted_keys(learner->withheld);

	for (const char **path = wanted; *path; path++)
		if (!is_covered(learner->wanted, *path, text_at(learner->wanted, *path)))
			json_array_append_new(
				json_object_get(result, text_at(learner->wanted, *path)),
				json_string(profile_path(report, *path)));
	for (const char **at = links; *at; at++)
		if (!is_covered(learner->wanted, *at, "ro") && !member(learner->wanted, *at))
			json_array_append_new(
				json_object_get(result, "symlink"),
				json_pack(
					"{s:s, s:s}", "at", profile_path(report, *at), "target",
					profile_link_target(report, text_at(learner->links, *at))));
	for (const char **path = withheld; *path; path++)
		json_array_append_new(json_object_get(result, "withheld"),
				      json_pack("{s:o, s:s}", "path", output_string(*path), "why",
						text_at(learner->withheld, *path)));
	return result;
}

json_t *suggest(struct report *report, json_t *misses)
{
	struct learner learner = { .report = report };
	json_t *sets = json_pack("[{}{}{}{}{}{}{}{}]"), *code, *result;
	const char *path;

	json_unpack(sets, "[oooooooo]", &learner.wanted, &learner.looked_for, &learner.installed,
		    &learner.links, &learner.programs, &learner.searched, &learner.withheld,
		    &learner.builtins);
	json_object_foreach (misses, path, code) {
		const char *in_bin = path_within(path, "/snug/bin");

		if (in_bin && *in_bin && !strchr(in_bin + 1, '/'))
			learn_command(&learner, in_bin + 1);
		else
			learn_path(&learner, report_from_start(report, path),
				   (enum want)(json_integer_value(code) / 2),
				   json_integer_value(code) % 2);
	}
	drop_implied_directories(&learner);
	result = gather(&learner);
	json_decref(sets);
	return result;
}
