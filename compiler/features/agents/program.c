/* Finds what an installed program consists of: one file, or npm packages and Node. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/features/agents/agents.h"
#include "compiler/lower/tools.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"

#define MAX_SHIM 8192
#define SHIM_DIRECTORY "\"$basedir/"

struct search {
	struct compiler *c;
	const char *package;
	const struct setting *asked;
};

static bool is_visible(struct compiler *c, const char *path)
{
	const struct grant *deciding = grant_deciding(c, template_for(c, path));

	return deciding && shows_host(deciding) && !deciding->source;
}

/* The real path of a program that the sandbox cannot have written, or NULL. */
static const char *on_path(struct compiler *c, const char *name)
{
	AUTO_FREE char *found = host_program_find(name);

	return real_path(c, found);
}

/* A version manager's shim works only with the manager's own files; it says what it would run. */
static const char *ask_manager(struct compiler *c, const char *manager, const char *name)
{
	const char *answer = ask_host(c, (const char *[]){ manager, "which", name, NULL }, NULL);

	return answer && answer[0] == '/' ? on_path(c, answer) : NULL;
}

static const char *find_program(struct compiler *c, const char *name)
{
	const char *real = on_path(c, name);
	const char *text = real ? file_start(c, real, MAX_SHIM) : NULL;

	if (!text)
		return real;
	if (strcmp(basename(real), "volta-shim") == 0)
		return ask_manager(c, "volta", name);
	if (strcmp(basename(real), "mise") == 0)
		return ask_manager(c, real, name);
	return strstr(text, "asdf exec ") ? ask_manager(c, "asdf", name) : real;
}

/* pnpm installs a shell script that runs "$basedir/.../node_modules/PACKAGE/...". */
static const char *past_script(const struct search *search, const char *program)
{
	struct compiler *c = search->c;
	const char *text = file_start(c, program, MAX_SHIM);

	while (text && (text = strstr(text, SHIM_DIRECTORY))) {
		const char *rest = text + strlen(SHIM_DIRECTORY);
		const char *path = arena_format(&c->arena, "%s/%.*s", parent_path(c, program),
						(int)strcspn(rest, "\"\n"), rest);
		const char *real = strstr(path, search->package) ? on_path(c, path) : NULL;

		if (real)
			return real;
		text = rest;
	}
	return program;
}

static void add(const struct search *search, const char *kind, const char *at, const char *source)
{
	grant_add(search->c, &(struct grant){ .kind = kind,
					      .at = at,
					      .source = source,
					      .from = search->asked->from,
					      .where = search->asked->at,
					      .weak = true });
}

static void show(const struct search *search, const char *path)
{
	if (!is_visible(search->c, path))
		add(search, "ro", template_for(search->c, path), NULL);
}

/* The package, and those beside it that hold its executables: PACKAGE-linux-x64. */
static void show_packages(const struct search *search, const char *package)
{
	struct compiler *c = search->c;
	const char *scope = parent_path(c, package);
	const char *prefix = arena_format(&c->arena, "%s-linux-", basename(package));
	DIR *entries = opendir(scope);

	show(search, package);
	for (const struct dirent *d; entries && (d = readdir(entries));) {
		const char *named = arena_format(&c->arena, "%s/%s", scope, d->d_name);
		const char *real = real_path(c, named);

		if (!real || strncmp(d->d_name, prefix, strlen(prefix)) != 0 ||
		    !strstr(real, "/node_modules/") || host_path_is_sandboxs(named))
			continue;
		if (strcmp(real, named) != 0 && !is_visible(c, named))
			add(search, "symlink", template_for(c, named), template_for(c, real));
		show(search, real);
	}
	if (entries)
		closedir(entries);
}

static void show_entries(const struct search *search, const char *directory, const char *prefix)
{
	DIR *entries = opendir(directory);

	for (const struct dirent *d; entries && (d = readdir(entries));)
		if (strncmp(d->d_name, prefix, strlen(prefix)) == 0 && d->d_type != DT_LNK &&
		    fits_in_plan(d->d_name, false))
			show(search,
			     arena_format(&search->c->arena, "%s/%s", directory, d->d_name));
	if (entries)
		closedir(entries);
}

/*
 * Codex finds its sandbox, its search tool and more beside itself. Its installer gives each release
 * a directory. Unpacked by hand, it may share one with other programs.
 */
static void show_release(const struct search *search, const char *name, const char *program)
{
	struct compiler *c = search->c;
	const char *own = parent_path(c, program);
	const char *root = strcmp(basename(own), "bin") == 0 ? parent_path(c, own) : own;
	const char *prefix = arena_format(&c->arena, "%s-", name);

	if (access(arena_format(&c->arena, "%s/%sresources", root, prefix), F_OK) < 0 &&
	    access(arena_format(&c->arena, "%s/%spackage.json", root, prefix), F_OK) < 0) {
		show(search, program);
	} else if (strcmp(basename(parent_path(c, root)), "releases") == 0) {
		show(search, root);
	} else {
		show(search, program);
		show_entries(search, own, prefix);
		show_entries(search, root, prefix);
	}
}

static void put_on_path(const struct search *search, const char *name, const char *program)
{
	add(search, "symlink", arena_format(&search->c->arena, "/snug/bin/%s", name),
	    template_for(search->c, program));
}

static void show_node(const struct search *search, const char *program)
{
	static const char first_line[] = "#!/usr/bin/env node";
	const char *text = file_start(search->c, program, strlen(first_line));
	const char *node =
		text && strcmp(text, first_line) == 0 ? find_program(search->c, "node") : NULL;

	if (!node || is_visible(search->c, node))
		return;
	show(search, node);
	put_on_path(search, "node", node);
}

/* Warns of a program on the writable list. One in this run's own grants is found inside anyway. */
static void say_if_refused(struct compiler *c, const char *name)
{
	AUTO_FREE char *refusal = host_program_refusal(name);

	if (refusal && path_refusal_is_listed())
		diag_warning(c, NOWHERE, "%s", refusal);
}

void grant_program(struct compiler *c, const char *name, const char *package,
		   const struct setting *asked)
{
	const char *within = arena_format(&c->arena, "/node_modules/%s/", package);
	struct search search = { c, package, asked };
	const char *program, *found;

	if (c->request.portable) {
		warn_if_not_found(c, name);
		return;
	}
	restrict_host_path(c);
	say_if_refused(c, name);
	program = find_program(c, name);
	if (!program)
		return;
	program = past_script(&search, program);
	found = strstr(program, within);
	if (found)
		show_packages(&search, arena_format(&c->arena, "%.*s/node_modules/%s",
						    (int)(found - program), program, package));
	else
		show_release(&search, name, program);
	show_node(&search, program);
	put_on_path(&search, name, program);
}
