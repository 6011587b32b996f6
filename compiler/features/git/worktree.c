/*
 * Finds the git directory of a linked worktree or a submodule. The `.git` file that names it is the
 * sandbox's to write, as is `commondir`, so neither is believed: the common directory is taken from
 * the path's own shape, and a file out of the target's reach must point back.
 */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "compiler/features/git/git.h"
#include "compiler/host/links.h"
#include "compiler/lower/tools.h"
#include "executor/lib/plan/variables.h"

#define MAX_CONFIG ((size_t)1 << 20)

static bool has(struct compiler *c, const char *directory, const char *name)
{
	return access(arena_format(&c->arena, "%s/%s", directory, name), F_OK) == 0;
}

static bool is_repository(struct compiler *c, const char *directory)
{
	return has(c, directory, "HEAD") && has(c, directory, "objects") &&
	       has(c, directory, "refs");
}

/* The first line of `text`, as a path from `base`. */
static const char *line_as_path(struct compiler *c, const char *base, const char *text)
{
	int length = text ? (int)strcspn(text, "\r\n") : 0;

	if (length == 0)
		return NULL;
	if (text[0] == '/')
		return arena_format(&c->arena, "%.*s", length, text);
	return arena_format(&c->arena, "%s/%.*s", base, length, text);
}

/* The real path, or NULL if the way to it has a link in the target, which a sandbox can change. */
static const char *pointed_at(struct compiler *c, const char *path)
{
	json_t *target = json_pack("{sb}", variable(c->variables, "target"), 1);
	bool redirected = path && has_writable_link(c, path, target);

	json_decref(target);
	return redirected ? NULL : real_path(c, path);
}

const char *worktree_of(struct compiler *c, const char *entry)
{
	const char *file = arena_format(&c->arena, "%s/gitdir", entry);
	const char *back = line_as_path(c, entry, file_start(c, file, PATH_MAX));

	return back ? pointed_at(c, parent_path(c, back)) : NULL;
}

static const char *submodule_of(struct compiler *c, const char *directory)
{
	static const char *const argv[] = { "git",	     "config",	      "--file", "-",
					    "--no-includes", "core.worktree", NULL };
	const char *file = arena_format(&c->arena, "%s/config", directory);
	const char *answer = ask_host(c, argv, file_start(c, file, MAX_CONFIG));

	return pointed_at(c, line_as_path(c, directory, answer));
}

static bool is_under_modules(struct compiler *c, const char *directory)
{
	for (const char *up = parent_path(c, directory); up[1]; up = parent_path(c, up))
		if (strcmp(basename(up), "modules") == 0 && has(c, parent_path(c, up), "HEAD"))
			return true;
	return false;
}

static bool is_target(struct compiler *c, const char *path)
{
	return path && strcmp(path, variable(c->variables, "target")) == 0;
}

static const char *common_directory(struct compiler *c, const char *own)
{
	const char *parent = parent_path(c, own), *common = parent_path(c, parent);

	if (strcmp(basename(parent), "worktrees") == 0 && is_repository(c, common))
		return is_target(c, worktree_of(c, own)) ? common : NULL;
	if (is_under_modules(c, own) && is_repository(c, own))
		return is_target(c, submodule_of(c, own)) ? own : NULL;
	return NULL;
}

struct git_directory outside_git_directory(struct compiler *c)
{
	static const char prefix[] = "gitdir: ";
	const char *target = variable(c->variables, "target");
	const char *text = file_start(c, arena_format(&c->arena, "%s/.git", target), PATH_MAX);
	struct git_directory found = { 0 };
	const char *named;

	if (!text || strncmp(text, prefix, strlen(prefix)) != 0)
		return found;
	named = line_as_path(c, target, text + strlen(prefix));
	found.own = real_path(c, named);
	if (found.own && path_within(found.own, target))
		return (struct git_directory){ 0 };
	found.common = found.own ? common_directory(c, found.own) : NULL;
	if (found.common)
		return found;
	diag_warning(c, NOWHERE,
		     "%s/.git names %s, which is not granted: it is no worktree's or submodule's "
		     "entry that points back here",
		     target, named ? named : "nothing");
	diag_hint(c, "a sandbox may have written that file; if it is right, run `git worktree "
		     "repair` on the host, or grant the directory with `rw`");
	return (struct git_directory){ 0 };
}
