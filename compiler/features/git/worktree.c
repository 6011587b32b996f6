/*
 * Finds the git directory of a linked worktree or a submodule. The `.git` file that names it is the
 * sandbox's to write, as is `commondir`, so neither is believed: the common directory is taken from
 * the path's own shape, and a file out of the target's reach must point back.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/features/git/git.h"
#include "compiler/host/links.h"
#include "compiler/lower/tools.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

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

/* git is given the file's text, so that it never runs in the repository. */
static const char *config_value(struct compiler *c, const char *directory, const char *name,
				const char *type, const char *key)
{
	const char *argv[] = { "git", "config", "--file", "-", "--no-includes", type, key, NULL };
	const char *text =
		file_start(c, arena_format(&c->arena, "%s/%s", directory, name), MAX_CONFIG);

	return text ? ask_host(c, argv, text) : NULL;
}

static bool uses_worktree_config(struct compiler *c, const char *directory)
{
	const char *value = has(c, directory, "config.worktree")
				    ? config_value(c, directory, "config", "--bool",
						   "extensions.worktreeConfig")
				    : NULL;

	return value && strcmp(value, "true") == 0;
}

/* `git sparse-checkout` moves core.worktree into config.worktree. */
static const char *submodule_of(struct compiler *c, const char *directory)
{
	const char *named = NULL;

	if (uses_worktree_config(c, directory))
		named = config_value(c, directory, "config.worktree", "--get", "core.worktree");
	if (!named)
		named = config_value(c, directory, "config", "--get", "core.worktree");
	return pointed_at(c, line_as_path(c, directory, named));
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

static bool is_worktrees_entry(struct compiler *c, const char *own)
{
	const char *parent = parent_path(c, own), *common = parent_path(c, parent);

	return strcmp(basename(parent), "worktrees") == 0 && is_repository(c, common);
}

static bool is_submodules_entry(struct compiler *c, const char *own)
{
	return is_under_modules(c, own) && is_repository(c, own);
}

static const char *common_directory(struct compiler *c, const char *own)
{
	const char *common = parent_path(c, parent_path(c, own));

	if (is_worktrees_entry(c, own))
		return is_target(c, worktree_of(c, own)) ? common : NULL;
	if (is_submodules_entry(c, own))
		return is_target(c, submodule_of(c, own)) ? own : NULL;
	return NULL;
}

static bool is_of_type(const char *path, mode_t type)
{
	struct stat status;

	return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static bool is_gits_entry(const char *path)
{
	static const char *const others[] = { "*.patch",
					      "MERGE_AUTOSTASH",
					      "NOTES_MERGE_*",
					      "config.worktree",
					      "description",
					      "fsmonitor--daemon*",
					      "git-daemon-export-ok",
					      "gitk.cache",
					      "hooks",
					      "info",
					      "lost-found",
					      "modules",
					      "rebase-*",
					      "remotes",
					      "sequencer",
					      "worktrees" };
	const char *name = basename(path);

	/* Many a project keeps its secrets in a directory of this name. */
	if (strcmp(name, "config") == 0)
		return is_of_type(path, S_IFREG);
	FOR_ITEMS (other, others, ARRAY_LEN(others))
		if (fnmatch(*other, name, 0) == 0)
			return true;
	return is_git_data(name) || is_git_progress(name);
}

static json_t *entries_of(const char *directory)
{
	AUTO_CLOSE int fd = open(directory, DIRECTORY_FLAGS);

	return fd < 0 ? NULL : directory_entries(fd);
}

/* A new set: the target, and the worktrees that keep_other_worktrees will hide. */
static json_t *separate_worktrees(struct compiler *c, const char *common)
{
	const char *target = variable(c->variables, "target"), *name;
	const char *list = arena_format(&c->arena, "%s/worktrees", common);
	json_auto_t *entries = entries_of(list);
	json_t *trees = json_object(), *type;

	set_add(trees, target);
	json_object_foreach (entries, name, type) {
		const char *entry = real_path(c, arena_format(&c->arena, "%s/%s", list, name));
		bool listed = entry && strcmp(parent_path(c, entry), list) == 0;
		const char *tree = listed ? worktree_of(c, entry) : NULL;

		if (tree && !path_within(target, tree) &&
		    is_of_type(arena_format(&c->arena, "%s/.git", tree), S_IFREG))
			set_add(trees, tree);
	}
	return trees;
}

static bool leads_to_one_of(json_t *trees, const char *path)
{
	const char *tree;
	json_t *unused;

	json_object_foreach (trees, tree, unused)
		if (path_within(tree, path))
			return true;
	return false;
}

/* The first path in `directory` that is neither git's own nor one of `trees`, or NULL. */
static const char *first_stranger(struct compiler *c, const char *directory, json_t *trees,
				  bool is_top)
{
	json_auto_t *entries = entries_of(directory);
	AUTO_FREE const char **names = entries ? sorted_keys(entries) : NULL;
	const char *stranger = entries ? NULL : directory;

	for (const char **name = names; !stranger && *name; name++) {
		const char *path = arena_format(&c->arena, "%s/%s", directory, *name);

		if (!(is_top && is_gits_entry(path)) && !member(trees, path))
			stranger = leads_to_one_of(trees, path)
					   ? first_stranger(c, path, trees, false)
					   : path;
	}
	return stranger;
}

/*
 * An earlier run can give any directory that it could write the files of a git directory. So one
 * that is not named as such is granted only if it holds nothing else.
 */
static bool is_only_gits(struct compiler *c, const char *common)
{
	json_auto_t *trees = NULL;
	const char *stranger;

	if (fnmatch("*.git", common, 0) == 0 || strcmp(basename(common), ".bare") == 0 ||
	    strstr(common, "/.git/modules/"))
		return true;
	trees = separate_worktrees(c, common);
	stranger = first_stranger(c, common, trees, true);
	if (!stranger)
		return true;
	diag_warning(c, NOWHERE,
		     "the git directory that %s/.git names is not granted: it also holds %s",
		     variable(c->variables, "target"), stranger);
	diag_hint(c,
		  "a sandbox may have made %s look like one; if it is one, move that out of it, or "
		  "grant it with `rw`",
		  common);
	return false;
}

/* What follows "gitdir: " in the target's `.git`, or NULL if that is no such file. */
static const char *pointer_text(struct compiler *c)
{
	static const char prefix[] = "gitdir: ";
	const char *text = file_start(c, on_host(c, "{target}/.git"), PATH_MAX);

	return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *claimed_git_directory(struct compiler *c)
{
	const char *target = variable(c->variables, "target");
	const char *own = real_path(c, line_as_path(c, target, pointer_text(c)));

	if (!own || path_within(own, target))
		return NULL;
	return is_worktrees_entry(c, own) || is_submodules_entry(c, own) ? own : NULL;
}

struct git_directory outside_git_directory(struct compiler *c)
{
	const char *target = variable(c->variables, "target");
	const char *text = pointer_text(c);
	const char *named = line_as_path(c, target, text);
	struct git_directory found = { 0 };

	if (!text)
		return found;
	found.own = real_path(c, named);
	if (found.own && path_within(found.own, target))
		return (struct git_directory){ 0 };
	found.common = found.own ? common_directory(c, found.own) : NULL;
	if (found.common)
		return is_only_gits(c, found.common) ? found : (struct git_directory){ 0 };
	diag_warning(c, NOWHERE,
		     "%s/.git names %s, which is not granted: it is no worktree's or submodule's "
		     "entry that points back here",
		     target, named ? named : "nothing");
	diag_hint(c, "a sandbox may have written that file; if it is right, run `git worktree "
		     "repair` on the host, or grant the directory with `rw`");
	return (struct git_directory){ 0 };
}
