/* The lines of a profile that would let one of the host's programs run. */
#include <stdlib.h>
#include <string.h>

#include "compiler/report/why/why.h"
#include "executor/lib/util/entries.h"

static bool can_name_all(struct report *report, json_t *paths, bool to_grant)
{
	const char *path;
	json_t *value;

	json_object_foreach (paths, path, value) {
		struct lookup lookup = look_up(report, path);

		if (!profile_path(report, path) ||
		    (to_grant && !wish_for(report, &lookup, false).key))
			return false;
		if (json_is_string(value) && !profile_path(report, json_string_value(value)))
			return false;
	}
	return true;
}

bool can_be_granted(struct report *report, const struct needs *needs)
{
	return can_name_all(report, needs->paths, true) &&
	       can_name_all(report, needs->links, true) &&
	       can_name_all(report, needs->searched, false);
}

struct needs program_needs(struct report *report, const char *program, bool by_name)
{
	struct inside inside = inside_open(report->plan, report->variables);
	struct needs needs = needs_of(&inside, program, by_name);

	inside_close(&inside);
	return needs;
}

const char *bind_for_command(struct report *report, const struct needs *needs, const char *program)
{
	AUTO_FREE char *real = realpath(program, NULL);
	const char *at =
		profile_path(report, report_text(report, "/snug/bin/%s", basename(program)));

	if (!real || !at || !member(needs->paths, real) || json_object_size(needs->paths) != 1 ||
	    json_object_size(needs->searched) != 1)
		return NULL;
	return report_text(report, "%s:%s", profile_path(report, real), at);
}

/* `target` is NULL, unless `path` is to be a link. */
static const char *item_for(struct report *report, const char *path, const char *target)
{
	const char *quoted = toml_quoted(report, profile_path(report, path));

	if (!target)
		return quoted;
	return report_text(report, "{ at = %s, target = %s }", quoted,
			   toml_quoted(report, profile_link_target(report, target)));
}

/* `paths` is a set, or maps each link to its target. */
static void add_line(struct report *report, json_t *lines, const char *key, json_t *paths)
{
	AUTO_FREE const char **sorted = sorted_keys(paths);
	json_auto_t *items = json_array();

	for (const char **path = sorted; *path; path++)
		append(items, json_string(item_for(report, *path, text(paths, *path))));
	if (json_array_size(items) > 0)
		append(lines, json_sprintf("%s = [%s]", key, report_join(report, items, ", ")));
}

const char *program_lines(struct report *report, const char *program, bool by_name)
{
	AUTO_NEEDS struct needs needs = program_needs(report, program, by_name);
	json_auto_t *lines = json_array();
	const char *bind;

	if (!can_be_granted(report, &needs))
		return NULL;
	if (needs.builtin)
		return report_text(report, "include = [\"%s\"]", needs.builtin);
	bind = by_name ? bind_for_command(report, &needs, program) : NULL;
	if (bind)
		return report_text(report, "ro = [%s]", toml_quoted(report, bind));
	add_line(report, lines, "ro", needs.paths);
	add_line(report, lines, "symlink", needs.links);
	add_line(report, lines, "environ.merge.PATH", needs.searched);
	return json_array_size(lines) > 0 ? report_join(report, lines, "\n") : NULL;
}
