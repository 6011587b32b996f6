/* Tells the user when a name on PATH starts another program inside than on the host. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/executable.h"
#include "executor/lib/host/grant_command.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/host/installation.h"
#include "executor/lib/host/needs.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define HOSTS_ELEMENTS "{host}"

static char *copy_of_path(void)
{
	const char *path = getenv("PATH");

	return format("%s", path ? path : "");
}

char *program_on_host(const char *target, const char *name)
{
	AUTO_FREE char *list = copy_of_path();

	for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
		char *path = directory[0] == '/' ? format("%s/%s", directory, name)
						 : format("%s/%s/%s", target, directory, name);

		if (is_program(path))
			return path;
		free(path);
	}
	return NULL;
}

static char *search_inside(const struct inside *inside, char *list, const char *name)
{
	for (char *directory; (directory = strsep(&list, ":"));) {
		AUTO_FREE char *path = format("%s/%s", directory, name);
		AUTO_FREE char *host = directory[0] == '/' ? inside_to_host(inside, path) : NULL;

		if (is_program(host) || text_is(member(inside->mounts, path), "kind", "file"))
			return format("%s", path);
	}
	return NULL;
}

/* Sets *keeps_path if the sandbox has the visible part of the host's PATH. */
static char *program_inside(const struct inside *inside, const char *name, bool *keeps_path)
{
	char *found = NULL;
	json_t *element;

	FOR_EACH (element, member(inside_variable(inside, "PATH"), "list")) {
		bool is_hosts = strcmp(json_string_value(element), HOSTS_ELEMENTS) == 0;
		AUTO_FREE char *list =
			is_hosts ? copy_of_path()
				 : expand(inside->variables, json_string_value(element));

		*keeps_path |= is_hosts;
		if (!found)
			found = search_inside(inside, list, name);
	}
	return found;
}

/* A virtual environment's python is a link, and goes by the directory that it is started from. */
static bool is_same_program(const struct inside *inside, const char *outer, const char *inner)
{
	AUTO_FREE char *file = inside_to_host(inside, inner);
	AUTO_FREE char *outer_directory = directory_of(outer);
	AUTO_FREE char *inner_directory = directory_of(inner);
	AUTO_FREE char *venv = format("%s/../pyvenv.cfg", outer_directory);

	if (!file || !is_same_file(outer, file))
		return false;
	return is_same_file(outer_directory, inner_directory) || access(venv, F_OK) < 0;
}

bool starts_inside(const struct inside *inside, const char *program)
{
	AUTO_FREE char *inner = program_inside(inside, basename(program), &(bool){ false });

	return inner && is_same_program(inside, program, inner);
}

/* As a profile spells it. Only ASCII reaches the terminal unchanged, so the rest is escaped. */
static void add_quoted(struct buffer *cure, const char *path, bool doubles_braces)
{
	json_auto_t *string = json_string(path);
	AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

	for (const char *at = quoted ? quoted : "\"?\""; *at; at++)
		buffer_format(cure, doubles_braces && *at == '{' ? "{%c" : "%c", *at);
}

/* `paths` is a set, or maps each link to its target. */
static void add_line(struct buffer *cure, const char *key, json_t *paths)
{
	AUTO_FREE const char **sorted = sorted_keys(paths);

	if (!*sorted)
		return;
	buffer_format(cure, "%s%s = [", cure->length ? " and " : "", key);
	for (const char **path = sorted; *path; path++) {
		const char *target = text(paths, *path);

		buffer_add_text(cure, target ? "{ at = " : "");
		add_quoted(cure, *path, true);
		if (target) {
			buffer_add_text(cure, ", target = ");
			add_quoted(cure, target, false);
			buffer_add_text(cure, " }");
		}
		buffer_add_text(cure, path[1] ? ", " : "]");
	}
}

/* The visible part of the host's PATH keeps its order, and so needs no line where it is kept. */
static void write_cure(struct buffer *cure, const struct inside *inside, const char *program,
		       bool keeps_path)
{
	AUTO_NEEDS struct needs needs = needs_of(inside, program, true);
	AUTO_FREE char *directory = directory_of(program);
	bool gains_directory = false;
	const char *path;
	json_t *unused;

	if (needs.builtin) {
		buffer_format(cure, "include = [\"%s\"]", needs.builtin);
		return;
	}
	add_line(cure, "ro", needs.paths);
	add_line(cure, "symlink", needs.links);
	json_object_foreach (needs.paths, path, unused)
		gains_directory |= path_within(directory, path) != NULL;
	if (!gains_directory && (keeps_path || !inside_is_same(inside, directory)))
		add_line(cure, "environ.prepend.PATH", needs.searched);
	else if (!keeps_path)
		buffer_format(cure, "%senviron.sanitise.PATH = true", cure->length ? " and " : "");
}

void announce_other_program(const struct inside *inside, const char *name, json_t *told)
{
	const char *target = variable(inside->variables, "target");
	bool keeps_path = false;
	AUTO_FREE char *outer = strchr(name, '/') ? NULL : program_on_host(target, name);
	AUTO_FREE char *inner = outer ? program_inside(inside, name, &keeps_path) : NULL;
	AUTO_FREE char *directory = inner ? directory_of(outer) : NULL;
	AUTO_BUFFER struct buffer cure = { 0 };

	/* One that is absent fails, and one in /snug/bin is there because a profile named it. */
	if (!inner || path_within(inner, "/snug") || member(told, directory) ||
	    is_same_program(inside, outer, inner))
		return;
	set_add(told, directory);
	write_cure(&cure, inside, outer, keeps_path);
	warning("%s is %s inside, and %s on the host; for the host's, add %s to a profile", name,
		inner, outer, buffer_text(&cure));
	offer_grant(grant_site_of(inside->plan, inside->variables), buffer_text(&cure));
}
