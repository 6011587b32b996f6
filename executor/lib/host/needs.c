#include "executor/lib/host/needs.h"

#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/executable.h"
#include "executor/lib/host/installation.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_INTERPRETERS 4

struct search {
	const struct inside *inside;
	const json_t *variables;
	struct needs needs;
};

static void add_path(struct search *search, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	if (real && strcmp(real, path) != 0)
		bytes_put(search->needs.links, path, json_string_nocheck(real));
	else if (real && !inside_is_same(search->inside, real))
		bytes_put(search->needs.paths, real, json_true());
}

/* `prefix` may be NULL. */
static void add_installation(struct search *search, const char *prefix)
{
	json_auto_t *parts = prefix ? installation_parts(search->variables, prefix) : NULL;
	json_t *part;

	FOR_EACH (part, parts)
		add_path(search, json_string_value(part));
}

/* A link in a tool's bin, as in Homebrew's or a virtual environment's, belongs to that tool. */
static void add_link(struct search *search, const char *link)
{
	AUTO_FREE char *directory = directory_of(link);
	AUTO_FREE char *prefix = prefix_above(search->variables, directory);

	if (inside_is_same(search->inside, directory) || member(search->inside->mounts, link))
		return;
	add_installation(search, prefix);
	add_path(search, link);
}

/* Returns the real path if the sandbox lacks that, for the caller to free; or else NULL. */
static char *add_way_to(struct search *search, const char *path)
{
	json_auto_t *links = json_object();
	AUTO_FREE char *real = NULL;
	const char *link;
	json_t *unused;

	if (inside_is_same(search->inside, path))
		return NULL;
	real = follow_every_link(path, links);
	json_object_foreach (links, link, unused)
		add_link(search, link);
	return real && !inside_is_same(search->inside, real) ? format("%s", real) : NULL;
}

/* The path may be a hostile file's choice, so only a directory such as lib or lib64 counts. */
static void add_libraries(struct search *search, const char *directory)
{
	AUTO_FREE char *named = realpath(directory, NULL);
	AUTO_FREE char *real = NULL;
	AUTO_FREE char *prefix = NULL;

	if (!named ||
	    (strcmp(basename(named), "lib") != 0 && strcmp(basename(named), "lib64") != 0))
		return;
	real = add_way_to(search, directory);
	if (!real || touches_secrets(search->variables, real))
		return;
	prefix = prefix_above(search->variables, real);
	add_installation(search, prefix);
	add_path(search, real);
}

static void add_library_path(struct search *search, char *list, const char *program)
{
	AUTO_FREE char *real = realpath(program, NULL);
	AUTO_FREE char *origin = real ? directory_of(real) : NULL;

	for (char *element; origin && (element = strsep(&list, ":"));) {
		const char *plain = path_within(element, "$ORIGIN");
		const char *rest = plain ? plain : path_within(element, "${ORIGIN}");
		AUTO_FREE char *directory =
			format("%s%s", rest ? origin : "", rest ? rest : element);

		if (directory[0] == '/')
			add_libraries(search, directory);
	}
}

/* cargo and rustc are rustup under other names, and it starts a toolchain that lies elsewhere. */
static void add_rustup(struct search *search, const char *file)
{
	const char *moved = getenv("RUSTUP_HOME");
	AUTO_FREE char *directory = directory_of(file);
	AUTO_FREE char *rustup = format("%s/rustup", directory);
	AUTO_FREE char *usual_bin = expand(search->variables, "{home}/.cargo/bin");
	AUTO_FREE char *usual = expand(search->variables, "{home}/.rustup");
	AUTO_FREE char *toolchains = NULL;

	if (!is_same_file(file, rustup))
		return;
	if (strcmp(directory, usual_bin) == 0 && (!moved || is_same_file(moved, usual)))
		search->needs.builtin = "@rust";
	if (!is_shared_directory(search->variables, directory))
		add_installation(search, directory);
	toolchains = add_way_to(search, moved && moved[0] == '/' ? moved : usual);
	add_installation(search, toolchains);
}

/* A script in ~/.local/bin has its modules in ~/.local/lib, as after `pip install --user`. */
static void add_shared_modules(struct search *search, const char *script)
{
	AUTO_FREE char *directory = directory_of(script);
	AUTO_FREE char *modules = format("%s/../lib", directory);

	if (strcmp(basename(directory), "bin") == 0)
		add_libraries(search, modules);
}

static void add_file(struct search *search, const char *program, bool is_script)
{
	AUTO_FREE char *file = add_way_to(search, program);
	AUTO_FREE char *prefix = file ? prefix_of_program(search->variables, file) : NULL;

	if (!file)
		return;
	add_installation(search, prefix);
	add_path(search, file);
	add_rustup(search, file);
	if (is_script && !prefix)
		add_shared_modules(search, file);
}

/* An element of PATH may be spelled with "//", "." or "..", and a profile's may not. */
static void add_to_path(struct search *search, const char *program)
{
	AUTO_FREE char *named = directory_of(program);
	AUTO_FREE char *real = path_is_plain(named) ? NULL : realpath(named, NULL);

	if (!starts_inside(search->inside, program))
		bytes_put(search->needs.searched, real ? real : named, json_true());
}

static void add_program(struct search *search, const char *program, bool by_name, int depth)
{
	AUTO_FREE struct executable *executable = allocate(1, sizeof(*executable));
	AUTO_FREE char *command = NULL;

	if (depth > MAX_INTERPRETERS || !is_program(program))
		return;
	executable_read(executable, program);
	add_file(search, program, executable->is_script);
	if (by_name)
		add_to_path(search, program);
	add_library_path(search, executable->libraries, program);
	add_program(search, executable->interpreter, false, depth + 1);
	if (*executable->command)
		command =
			program_on_host(variable(search->variables, "target"), executable->command);
	add_program(search, command, true, depth + 1);
}

static bool lies_below_one_of(const json_t *paths, const char *path)
{
	for (size_t length = strlen(path); length-- > 1;)
		if (path[length] == '/' && json_object_getn(paths, path, length))
			return true;
	return false;
}

static void drop_implied(json_t *set, const json_t *paths)
{
	const char *path;
	json_t *unused;
	void *next;

	json_object_foreach_safe (set, next, path, unused)
		if (lies_below_one_of(paths, path))
			json_object_del(set, path);
}

struct needs needs_of(const struct inside *inside, const char *program, bool by_name)
{
	struct search search = { inside,
				 inside->variables,
				 { json_object(), json_object(), json_object(), NULL } };

	add_program(&search, program, by_name, 0);
	drop_implied(search.needs.paths, search.needs.paths);
	drop_implied(search.needs.links, search.needs.paths);
	return search.needs;
}

void needs_free(struct needs *needs)
{
	json_decref(needs->paths);
	json_decref(needs->links);
	json_decref(needs->searched);
}
