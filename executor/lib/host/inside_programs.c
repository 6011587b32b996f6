/* Tells the user when a name on PATH starts another program inside than on the host. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/inside.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define HOSTS_ELEMENTS "{host}"

static bool is_program(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       access(path, X_OK) == 0;
}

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

static char *parent_of(const char *path)
{
	return format("%.*s", (int)(strrchr(path, '/') - path), path);
}

static bool has_entry(const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);

	return access(path, F_OK) == 0;
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* A virtual environment's python is a link, and goes by the directory that it is started from. */
static bool is_same_program(const struct inside *inside, const char *outer, const char *inner)
{
	AUTO_FREE char *file = inside_to_host(inside, inner);
	AUTO_FREE char *outer_directory = parent_of(outer);
	AUTO_FREE char *inner_directory = parent_of(inner);

	if (!file || !is_same_file(outer, file))
		return false;
	return is_same_file(outer_directory, inner_directory) ||
	       !has_entry(outer_directory, "../pyvenv.cfg");
}

/* A tool's own directory, such as ~/.cargo, can hold credentials beside its bin. */
static char *installation_of(const struct inside *inside, const char *program)
{
	AUTO_FREE char *directory = parent_of(program);
	AUTO_FREE char *above = *directory ? parent_of(directory) : NULL;
	AUTO_FREE char *local = expand(inside->variables, "{home}/.local");
	bool is_prefix = above && strcmp(basename(directory), "bin") == 0 &&
			 has_entry(above, "lib") && !path_within(local, above);

	return format("%s", is_prefix ? above : directory);
}

static char *cure_for(const struct inside *inside, const char *program, bool keeps_path)
{
	AUTO_FREE char *directory = parent_of(program);
	AUTO_FREE char *real = realpath(program, NULL);
	AUTO_FREE char *grant = NULL;
	AUTO_FREE char *order = keeps_path ? format("environ.prepend.PATH = [\"%s\"]", directory)
					   : format("environ.sanitise.PATH = true");

	if (inside_is_same(inside, program))
		return format("%s", order);
	/* Where the directory is there already, the program is a link that leads out of it. */
	grant = installation_of(inside, real && inside_is_same(inside, directory) ? real : program);
	return format("ro = [\"%s\"]%s%s", grant, keeps_path ? "" : " and ",
		      keeps_path ? "" : order);
}

void announce_other_program(const struct inside *inside, const char *name, json_t *told)
{
	const char *target = variable(inside->variables, "target");
	bool keeps_path = false;
	AUTO_FREE char *outer = strchr(name, '/') ? NULL : program_on_host(target, name);
	AUTO_FREE char *inner = outer ? program_inside(inside, name, &keeps_path) : NULL;
	AUTO_FREE char *directory = inner ? parent_of(outer) : NULL;
	AUTO_FREE char *cure = NULL;

	/* One that is absent fails, and one in /snug/bin is there because a profile named it. */
	if (!inner || path_within(inner, "/snug") || member(told, directory) ||
	    is_same_program(inside, outer, inner))
		return;
	set_add(told, directory);
	cure = cure_for(inside, outer, keeps_path);
	warning("%s is %s inside, and %s on the host; for the host's, add %s to a profile", name,
		inner, outer, cure);
}
