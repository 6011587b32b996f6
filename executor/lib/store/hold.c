/* Which changes the host might run: watched paths, and all of .git that is not known to be data. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "executor/lib/host/watched.h"
#include "executor/lib/store/stage.h"

/* In a git directory, each with all that is below it. */
static const char *const git_data[] = {
	"*HEAD",	 "*_EDITMSG",	 "*_MSG",	"AUTO_MERGE", "BISECT_*",    "MERGE_MODE",
	"MERGE_RR",	 "branches",	 "description", "gc.log",     "index",	     "info/refs",
	"logs",		 "info/exclude", "lfs/objects", "objects",    "packed-refs", "refs",
	"sharedindex.*", "reftable",	 "rr-cache",	"shallow",
};
/* The directories above those. */
static const char *const git_directories[] = { "info", "lfs", "modules", "worktrees" };
static const char *const git_code[] = { "commondir", "config", "config.worktree", "hooks" };

static bool matches(const char *path, const char *const patterns[], size_t count, int flags)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], path, FNM_PATHNAME | flags) == 0)
			return true;
	return false;
}

#define MATCHES(path, patterns, flags) matches(path, patterns, ARRAY_LEN(patterns), flags)

/* Case is ignored, as some file systems ignore it. */
const char *after_dot_git(const char *path)
{
	for (const char *end; *path; path = end + (*end == '/')) {
		end = strchrnul(path, '/');
		if (end - path == 4 && strncasecmp(path, ".git", 4) == 0)
			return end;
	}
	return NULL;
}

static bool has_entry(const int parents[2], const char *name)
{
	struct stat status;

	return fstatat(parents[HOST], name, &status, AT_SYMLINK_NOFOLLOW) == 0 ||
	       fstatat(parents[UPPER], name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool stays_a_directory(const struct change *c)
{
	return S_ISDIR(c->staged.mode) && (!c->host.mode || S_ISDIR(c->host.mode));
}

/* Below these lie the names of other git directories, which may have any number of components. */
static bool is_among_names(const char *inner)
{
	const char *rest = path_within(inner, "modules");

	rest = rest ? rest : path_within(inner, "worktrees");
	return rest && *rest;
}

/* A HEAD ends such a name. In a directory that the host has, only the host's does. */
static size_t find_git_top(const struct change *c, const int parents[2])
{
	const struct change *parent = c->parent;
	const char *rest = after_dot_git(c->path);
	int side = parents[parents[HOST] >= 0 ? HOST : UPPER];

	if (!parent->git_top)
		return rest && *rest ? (size_t)(rest + 1 - c->path) : 0;
	if (is_among_names(parent->path + parent->git_top) &&
	    has_entry((int[]){ side, -1 }, "HEAD"))
		return (size_t)(c->name - c->path);
	return parent->git_top;
}

static bool is_git_data(const struct change *c)
{
	const char *inner = c->path + c->git_top;

	if (S_ISLNK(c->staged.mode) || strcasestr(c->name, "alternates"))
		return false;
	return MATCHES(inner, git_data, FNM_LEADING_DIR) ||
	       (stays_a_directory(c) &&
		(is_among_names(inner) || MATCHES(inner, git_directories, 0)));
}

/* git takes any directory with a HEAD for a repository, whatever its name. */
static bool completes_repository(const struct change *c, const int parents[2])
{
	if (MATCHES(c->name, git_code, FNM_CASEFOLD))
		return has_entry(parents, "HEAD");
	if (strcasecmp(c->name, "HEAD") != 0 || c->host.mode || after_dot_git(c->path))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(git_code); i++)
		if (has_entry(parents, git_code[i]))
			return true;
	return false;
}

static bool is_git_code(const struct change *c, const int parents[2])
{
	const char *rest = after_dot_git(c->path);

	if (completes_repository(c, parents))
		return true;
	if (!rest)
		return false;
	return *rest ? !is_git_data(c) : !stays_a_directory(c);
}

void change_hold(struct change *change, const int parents[2])
{
	change->git_top = find_git_top(change, parents);
	change->held = change->parent->held || is_git_code(change, parents);
}

/* A link in place of a directory above a watched path decides what that path is. */
bool stage_watches(struct stage *stage, const char *path, bool is_link)
{
	AUTO_FREE char *whole = format("%s/%s", stage->root, path);

	if (!stage->found) {
		json_auto_t *roots = json_pack("[o]", json_string_nocheck(stage->root));

		stage->found = watched_find(stage->watched, roots);
	}
	return watched_covers(stage->found, whole) ||
	       (is_link && watched_leads_through(stage->found, whole));
}

static bool any_differs(const struct change *top)
{
	while (top && !top->differs)
		top = change_next(top);
	return top;
}

/* Finding what is watched may cost a walk of the project, which a run without changes is spared. */
void changes_hold_watched(struct stage *stage, struct change *top)
{
	if (!any_differs(top))
		return;
	for (struct change *c = top->children; c && !stop_requested; c = change_next(c))
		c->held = c->held || c->parent->held ||
			  stage_watches(stage, c->path, S_ISLNK(c->staged.mode));
}
