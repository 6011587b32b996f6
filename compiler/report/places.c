/* Between a plan's templates, real paths, and paths as people read them. */
#include <string.h>

#include "compiler/report/model.h"
#include "executor/lib/plan/variables.h"

/* What a report has no need to know stays a name. */
static void bind_names(json_t *variables)
{
	static const char *const names[] = { "user", "group", "uid", "gid", "shell" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO_FREE char *name = format("{%s}", names[i]);

		bind_variable(variables, names[i], name);
	}
}

static void bind_below(json_t *variables, const char *name, const char *base, const char *rest)
{
	AUTO_FREE char *path = format("%s/%s", variable(variables, base), rest);

	bind_variable(variables, name, path);
}

json_t *variables_of_plan(const json_t *plan, bool target_in_home)
{
	const json_t *pinned = json_object_get(plan, "pinned");
	const char *stand_in = target_in_home ? "/home/{you}/{project}" : "/{project}";
	json_t *variables = json_object();

	bind_variable(variables, "home", pinned ? text_at(pinned, "home") : "/home/{you}");
	bind_below(variables, "config", "home", ".config/snug");
	bind_below(variables, "state", "home", ".local/state/snug");
	bind_below(variables, "data", "home", ".local/share/snug");
	bind_target(variables, pinned ? text_at(pinned, "target") : stand_in);
	bind_names(variables);
	return variables;
}

json_t *variables_of_host(const json_t *plan, const char *target)
{
	const json_t *pinned = json_object_get(plan, "pinned");
	json_t *variables = user_variables();

	if (pinned && strcmp(text_at(pinned, "home"), variable(variables, "home")) != 0) {
		json_decref(variables);
		return variables_of_plan(plan, true);
	}
	bind_target(variables, pinned ? text_at(pinned, "target") : target);
	bind_names(variables);
	return variables;
}

const char *report_expand(struct report *report, const char *template)
{
	AUTO_FREE char *path = expand(report->variables, template);

	return report_text(report, "%s", path);
}

const char *report_path(struct report *report, const char *template)
{
	const char *rest = template ? path_within(template, "{home}") : NULL;

	if (rest)
		return report_text(report, "~%s", rest);
	/* In a plan a tilde is only a name, which must not pass for the home. */
	if (template && template[0] == '~')
		return report_text(report, "./%s", template);
	return template ? template : "";
}

const char *report_from_home(struct report *report, const char *path)
{
	const char *in_home = path_within(path, variable(report->variables, "home"));

	return report_text(report, "%s%s", in_home ? "~" : "", in_home ? in_home : path);
}

const char *report_abbreviate(struct report *report, const char *path)
{
	const char *in_target = path_within(path, variable(report->variables, "target"));

	return in_target ? report_text(report, "{target}%s", in_target)
			 : report_from_home(report, path);
}

const char *report_target(struct report *report)
{
	const json_t *pinned = json_object_get(report->plan, "pinned");
	const char *in_home;

	if (!pinned)
		return NULL;
	in_home = path_within(text_at(pinned, "target"), text_at(pinned, "home"));
	return in_home ? report_text(report, "~%s", in_home) : text_at(pinned, "target");
}

const char *report_from_start(struct report *report, const char *path)
{
	const char *start = report->start ? report->start : variable(report->variables, "target");

	return path[0] == '/' ? path : report_text(report, "%s/%s", start, path);
}
