/* Why a command can be started inside, or the lines that would let it. */
#include <stdlib.h>
#include <string.h>

#include "compiler/report/why/why.h"
#include "executor/lib/plan/variables.h"

#define MAX_INTERPRETERS 4

static bool is_there(struct report *report, const struct lookup *lookup)
{
	if (lookup->access.grant)
		return is_program(host_side(report, lookup));
	return node_is(lookup->access.decider, "file") && is_sandboxs_own(lookup);
}

static const char *search(struct report *report, const char *directories, const char *name,
			  bool inside)
{
	AUTO_FREE char *copy = format("%s", directories ? directories : "");

	for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));) {
		size_t length = strlen(directory);
		const char *path =
			report_text(report, "%s%s%s", directory,
				    length && directory[length - 1] == '/' ? "" : "/", name);
		struct lookup lookup = look_up(report, path);

		if (directory[0] == '/' && (inside ? is_there(report, &lookup) : is_program(path)))
			return path;
	}
	return NULL;
}

const char *command_on_host(struct report *report, const char *name)
{
	return search(report, getenv("PATH"), name, false);
}

const char *command_inside(struct report *report, const char *name)
{
	const char *found = NULL;
	json_t *element;
	size_t i;

	json_array_foreach (json_object_get(variable_entry(report->plan, "PATH"), "list"), i,
			    element) {
		const char *template = json_string_value(element);

		if (!found && strcmp(template, "{host}") == 0)
			found = search(report, getenv("PATH"), name, true);
		else if (!found && is_template(template))
			found = search(report, report_expand(report, template), name, true);
	}
	return found;
}

static struct answer follow_needs(struct report *report, const char *intro, const char *path,
				  int depth);

static struct answer follow_name(struct report *report, const char *intro, const char *name,
				 int depth)
{
	const char *found = command_inside(report, name);

	intro = report_text(report, "%s, a script for %s", intro, name);
	if (found)
		return follow_needs(report, report_text(report, "%s at %s", intro, found), found,
				    depth + 1);
	return (struct answer){ .verdict = report_text(
					report, "%s, which is not on the sandbox's PATH.", intro) };
}

/* `lookup` is of a program that is there. A loader is spoken of only if it is not. */
static struct answer follow_interpreter(struct report *report, const char *intro,
					const struct lookup *lookup, int depth)
{
	struct executable *file = arena_alloc(&report->arena, sizeof(*file));
	struct lookup interpreter;

	if (lookup->access.grant && depth < MAX_INTERPRETERS)
		executable_read(file, host_side(report, lookup));
	interpreter = look_up(report, file->interpreter);
	if (*file->command && is_there(report, &interpreter))
		return follow_name(report, intro, file->command, depth);
	if (*file->interpreter && (file->is_script || !is_there(report, &interpreter)))
		return follow_needs(
			report,
			report_text(report, "%s, %s %s", intro,
				    file->is_script ? "a script for" : "with the loader",
				    file->interpreter),
			file->interpreter, depth + 1);
	return (struct answer){ true, report_text(report, "%s, which is granted.", intro),
				.from = json_object_get(lookup->access.decider->entry, "from") };
}

/* `intro` ends with the name of `path`, the next thing that has to be there. */
static struct answer follow_needs(struct report *report, const char *intro, const char *path,
				  int depth)
{
	struct lookup lookup = look_up(report, path);
	const char *builtin = builtin_granting(report, lookup.path);

	if (lookup.followed)
		intro = report_text(report, "%s, a link to %s", intro,
				    report_abbreviate(report, lookup.path));
	if (is_there(report, &lookup))
		return follow_interpreter(report, intro, &lookup, depth);
	if (!is_program(host_side(report, &lookup)))
		return (struct answer){
			.verdict = report_text(
				report, "%s, and the host has no such program either.", intro)
		};
	return (struct answer){
		.verdict = report_text(
			report, "%s, which is %s.%s", intro,
			node_is(lookup.access.decider, "hide") ? "hidden" : "not granted",
			builtin ? report_text(report, " The built-in %s has it.", builtin) : "")
	};
}

/* `path` is where the sandbox looks for the program. */
static struct answer at_path(struct report *report, const char *intro, const char *path)
{
	struct answer answer = follow_needs(report, intro, path, 0);
	struct lookup lookup = look_up(report, path);

	if (!answer.granted && !report->is_inside)
		answer.lines = program_lines(
			report, is_program(path) ? path : host_side(report, &lookup), false);
	return answer;
}

/* For a name that the host's PATH has, at `program`, and the sandbox's has not. */
static struct answer only_on_host(struct report *report, const char *name, const char *program)
{
	const char *intro = report_text(report, "On the host, %s is %s", name, program);
	struct lookup lookup = look_up(report, program);
	struct answer answer = { .lines = program_lines(report, program, true) };

	if (is_there(report, &lookup))
		answer.verdict = report_text(
			report, "%s, which is granted but not on the sandbox's PATH.", intro);
	else
		answer.verdict = follow_needs(report, intro, program, 0).verdict;
	return answer;
}

struct answer why_command(struct report *report, const char *name)
{
	const char *found;

	if (strchr(name, '/')) {
		found = report_from_start(report, name);
		return at_path(report, report_text(report, "The command is %s", name), found);
	}
	found = command_inside(report, name);
	if (found)
		return at_path(report, report_text(report, "%s is %s", name, found), found);
	found = report->is_inside ? NULL : command_on_host(report, name);
	if (found)
		return only_on_host(report, name, found);
	return (struct answer){
		.verdict = report_text(
			report,
			report->is_inside ? "%s is not on PATH. Ask on the host where it is there."
					  : "%s is not on the host's PATH either.",
			name)
	};
}
