/* Why a command can be started inside, or the lines that would let it. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/report/why/why.h"
#include "executor/lib/plan/variables.h"

#define MAX_INTERPRETERS 4

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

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

/* The program on a script's "#!" line, or NULL. */
static const char *interpreter_of(struct report *report, const char *file)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char line[256] = "";
	const char *start;

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 2 || strncmp(line, "#!", 2) != 0)
		return NULL;
	start = line + 2 + strspn(line + 2, " \t");
	return *start == '/' ? report_text(report, "%.*s", (int)strcspn(start, " \t\n"), start)
			     : NULL;
}

/* `intro` ends with the name of `path`, the next thing that has to be there. */
static struct answer follow_needs(struct report *report, const char *intro, const char *path,
				  int depth)
{
	struct lookup lookup = look_up(report, path);
	const char *file = host_side(report, &lookup);
	const char *builtin = builtin_granting(report, lookup.path);
	const char *interpreter;
	struct wish wish = wish_for(report, &lookup, false);

	if (lookup.followed)
		intro = report_text(report, "%s, a link to %s", intro,
				    report_abbreviate(report, lookup.path));
	if (!is_there(report, &lookup) && !is_program(file))
		return (struct answer){
			.verdict = report_text(
				report, "%s, and the host has no such program either.", intro)
		};
	if (!is_there(report, &lookup))
		return (struct answer){
			.verdict = report_text(
				report, "%s, which is %s.%s", intro,
				node_is(lookup.access.decider, "hide") ? "hidden" : "not granted",
				builtin ? report_text(report, " The built-in %s has it.", builtin)
					: ""),
			.lines = wish_lines(report, &wish)
		};
	interpreter = lookup.access.grant && depth < MAX_INTERPRETERS ? interpreter_of(report, file)
								      : NULL;
	if (interpreter)
		return follow_needs(report,
				    report_text(report, "%s, a script for %s", intro, interpreter),
				    interpreter, depth + 1);
	return (struct answer){ true, report_text(report, "%s, which is granted.", intro),
				.from = json_object_get(lookup.access.decider->entry, "from") };
}

static const char *merge_line(struct report *report, const char *program)
{
	AUTO_FREE char *directory = format("%s", program);

	path_go_up(directory);
	return profile_path(report, directory)
		       ? report_text(report, "environ.merge.PATH = [%s]",
				     toml_quoted(report, profile_path(report, directory)))
		       : NULL;
}

const char *bind_for_command(struct report *report, const char *program)
{
	AUTO_FREE char *real = realpath(program, NULL);
	const char *source = real ? profile_path(report, real) : NULL;
	const char *at =
		profile_path(report, report_text(report, "/snug/bin/%s", basename(program)));

	return source && at && !path_is_private(&report->tree, real)
		       ? report_text(report, "%s:%s", source, at)
		       : NULL;
}

static bool is_searched(struct report *report, const char *program)
{
	AUTO_FREE char *directory = format("%s", program);
	const json_t *list = json_object_get(variable_entry(report->plan, "PATH"), "list");

	path_go_up(directory);
	return array_has(list, directory) || array_has(list, "{host}");
}

/* For a name that the host's PATH has, at `program`, and the sandbox's has not. */
static struct answer only_on_host(struct report *report, const char *name, const char *program)
{
	const char *intro = report_text(report, "On the host, %s is %s", name, program);
	struct answer answer = follow_needs(report, intro, program, 0);
	struct lookup lookup = look_up(report, program);
	const char *bind = bind_for_command(report, program);

	if (is_there(report, &lookup))
		return (struct answer){
			.lines = merge_line(report, program),
			.verdict = report_text(
				report, "%s, which is granted but not on the sandbox's PATH.",
				intro)
		};
	if (answer.lines && !(lookup.followed && is_searched(report, program)))
		answer.lines =
			bind ? report_text(report, "ro = [%s]", toml_quoted(report, bind)) : NULL;
	return answer;
}

struct answer why_command(struct report *report, const char *name)
{
	const char *found;

	if (strchr(name, '/')) {
		found = name[0] == '/' ? name
				       : report_text(report, "%s/%s",
						     variable(report->variables, "target"), name);
		return follow_needs(report, report_text(report, "The command is %s", name), found,
				    0);
	}
	found = command_inside(report, name);
	if (found)
		return follow_needs(report, report_text(report, "%s is %s", name, found), found, 0);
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
