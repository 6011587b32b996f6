/* A set-up is a file in {config}/projects, which no sandbox sees, named for the project's path. */
#include "compiler/host/project.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/profile/diag.h"
#include "compiler/profile/templates.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define MOST_ENTRIES_TRIED 500

/* A link that dangles, or a file that cannot be reached, may stand for a narrower sandbox. */
static bool may_exist(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

const char *project_file(struct compiler *c, const char *directory)
{
	AUTO_FREE char *hash = sha256_hex(directory);
	AUTO_FREE char *name = format("%.48s", basename(directory));

	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && (at == name || !strchr("._", *at)))
			*at = at == name ? '_' : '-';
	return arena_format(&c->arena, "%s/%s-%.16s.toml", on_host(c, PROJECTS), name, hash);
}

static struct project_setup set_up_at(struct compiler *c, const char *directory, const char *top)
{
	const char *file = directory ? project_file(c, directory) : NULL;

	if (!file || !may_exist(file))
		return (struct project_setup){ 0 };
	return (struct project_setup){ .file = file, .directory = directory, .top = top };
}

static struct project_setup as_worktree(struct compiler *c, const char *top)
{
	struct project_setup project = set_up_at(c, worktree_owner(c, top), top);
	const char *former = worktree_former_owner(c, top);

	if (former && (!project.file || strcmp(former, project.directory) != 0)) {
		struct project_setup lapsed = set_up_at(c, former, top);

		lapsed.has_lapsed = true;
		return lapsed.file ? lapsed : project;
	}
	return project;
}

/*
 * A sandbox can make any directory of its project look like a linked worktree. As the target, that
 * would escape what the set-up hides. So a directory that was set up wins over all worktrees, and
 * an outer worktree wins over an inner one.
 */
struct project_setup project_find(struct compiler *c, const char *directory)
{
	const char *home = variable(c->variables, "home");
	struct project_setup found = { 0 };
	size_t length = strlen(directory);

	if (!may_exist(on_host(c, PROJECTS)))
		return found;
	for (size_t end = length; end > 1 && !found.file; end--)
		if (end == length || directory[end] == '/') {
			const char *top = arena_copy(&c->arena, directory, end);

			found = set_up_at(c, top, top);
		}
	for (size_t end = 2; end <= length && !found.file; end++)
		if (end == length || directory[end] == '/') {
			const char *top = arena_copy(&c->arena, directory, end);

			if (!path_within(home, top))
				found = as_worktree(c, top);
		}
	return found;
}

struct project_setup project_here(struct compiler *c)
{
	AUTO_FREE char *here = getcwd(NULL, 0);

	return here ? project_find(c, here) : (struct project_setup){ 0 };
}

bool is_in_project(void)
{
	json_auto_t *variables = user_variables();
	struct compiler c = { .variables = variables };
	bool found = project_here(&c).file != NULL;

	arena_free(&c.arena);
	return found;
}

bool project_is_asked_for(const struct request *request)
{
	json_t *name;

	FOR_EACH (name, request->profiles)
		if (strcmp(json_string_value(name), PROJECT_PROFILE) == 0)
			return true;
	return false;
}

static void refuse_lapsed(struct compiler *c, const struct project_setup *project)
{
	diag_error(c, NOWHERE, "%s had the set-up of %s, and is no longer a linked worktree of it",
		   project->top, project->directory);
	diag_hint(c, "a sandbox may have changed its .git; run `git worktree repair` in the "
		     "repository, or `snugc init` in the worktree for a set-up of its own");
}

static struct project_setup left_behind(struct compiler *c, const char *top)
{
	return set_up_at(c, set_up_before_move(c, top), top);
}

/* The nearest directory on the way up to the set-up `found` that has left another one behind. */
static struct project_setup find_moved(struct compiler *c, const char *directory,
				       const struct project_setup *found)
{
	size_t length = strlen(directory);

	for (size_t end = length; end > 1; end--)
		if (end == length || directory[end] == '/') {
			const char *top = arena_copy(&c->arena, directory, end);
			const char *owner = found->file ? NULL : worktree_owner(c, top);
			struct project_setup left = left_behind(c, top);
			bool is_top = found->file && strcmp(found->top, top) == 0;

			if (!left.file && owner)
				left = left_behind(c, owner);
			/* A worktree that git has moved still has its repository's set-up. */
			if (left.file && !(is_top && strcmp(left.file, found->file) == 0))
				return left;
			if (is_top && strcmp(found->directory, top) == 0)
				break;
		}
	return (struct project_setup){ 0 };
}

static bool has_git_file(const char *top)
{
	AUTO_FREE char *dot_git = format("%s/.git", top);
	struct stat status;

	return lstat(dot_git, &status) == 0 && S_ISREG(status.st_mode);
}

static void refuse_moved(struct compiler *c, const struct project_setup *left)
{
	const char *here = project_file(c, left->top);

	diag_error(c, NOWHERE, "%s has been moved, and would run without the set-up of %s",
		   left->top, left->directory);
	if (has_git_file(left->top))
		diag_hint(c, "if it is a linked worktree, run `git worktree repair` in it");
	if (!may_exist(here))
		diag_hint(c,
			  "to take the set-up along, rename %s to %s, and correct its `directory`",
			  left->file, here);
	diag_hint(c, "to leave the set-up behind, run `snugc init` in %s", left->top);
}

void tell_if_moved(struct compiler *c)
{
	struct project_setup left = left_behind(c, c->project.top);

	if (left.file)
		warning("%s has been moved, and this leaves the set-up of %s behind; its lines are in %s",
			left.top, left.directory, left.file);
}

const char *project_choose(struct compiler *c, const char *directory)
{
	const struct request *request = &c->request;
	bool is_asked = project_is_asked_for(request);
	struct project_setup project, left;

	if (c->project.file || (request->no_defaults && !is_asked))
		return directory;
	if (!may_exist(on_host(c, PROJECTS)))
		return directory;
	project = project_find(c, directory);
	left = find_moved(c, directory, &project);
	if (left.file)
		refuse_moved(c, &left);
	if (left.file || !project.file)
		return directory;
	if (request->directory && strcmp(project.top, directory) != 0 && !is_asked) {
		diag_warning(c, NOWHERE, "%s is the target, so the set-up of %s is not used",
			     directory, project.top);
		diag_hint(c,
			  "name no directory to work in that project, or add -p " PROJECT_PROFILE);
		return directory;
	}
	if (project.has_lapsed)
		refuse_lapsed(c, &project);
	c->project = project;
	if (request->directory || strcmp(project.top, directory) == 0)
		return directory;
	c->project.start = directory;
	return project.top;
}

static bool is_repository(const char *parent, const char *name)
{
	AUTO_FREE char *dot_git = format("%s/%s/.git", parent, name);
	struct stat status;

	return lstat(dot_git, &status) == 0;
}

void warn_of_repositories(struct compiler *c)
{
	const char *target = variable(c->variables, "target");
	DIR *entries = is_repository(target, ".") ? NULL : opendir(target);
	const struct dirent *entry;
	size_t count = 0;

	if (!entries)
		return;
	for (size_t i = 0; i < MOST_ENTRIES_TRIED && count < 2 && (entry = readdir(entries)); i++)
		if (entry->d_name[0] != '.' &&
		    (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN))
			count += is_repository(target, entry->d_name);
	closedir(entries);
	if (count == 2)
		diag_warning(
			c, NOWHERE,
			"%s holds several repositories, and all are granted; for just one, make "
			"that the target",
			target);
}
