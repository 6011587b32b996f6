/* Which staged paths belong to a git directory, and what each is there. */
#include "executor/lib/store/gitdir.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

/* What git can carry as refs and a pack, and what is only a trace of its work. */
static const char *const data[] = {
	"*.lock",   "*HEAD",   "*_EDITMSG",	"AUTO_MERGE",	  "BISECT_*", "MERGE_RR",
	"branches", "gc.log",  "gc.pid",	"hooks/*.sample", "index",    "info/refs",
	"lfs",	    "logs",    "objects",	"packed-refs",	  "refs",     "reftable",
	"rr-cache", "shallow", "sharedindex.*",
};

static const char *const progress[] = { "CHERRY_PICK_HEAD", "MERGE_HEAD", "MERGE_MODE", "*_MSG",
					"REVERT_HEAD" };

static bool matches(const char *inner, const char *const patterns[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], inner, FNM_PATHNAME) == 0)
			return true;
	return false;
}

bool is_git_progress(const char *inner)
{
	return matches(inner, progress, ARRAY_LEN(progress));
}

bool is_git_data(const char *inner)
{
	return matches(inner, data, ARRAY_LEN(data)) && !is_git_progress(inner);
}

static bool has_below(int parent, const struct change *c, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", c->name, name);
	struct stat status;

	return fstatat(parent, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A directory that only the sandbox made to look like one is judged as files. */
static bool is_hosts_bare_repository(const struct change *c, const int parents[2])
{
	return S_ISDIR(c->host.mode) && has_below(parents[HOST], c, "HEAD") &&
	       has_below(parents[HOST], c, "objects") && has_below(parents[HOST], c, "refs");
}

/* Case is ignored, as some file systems ignore it. */
static enum git_role role_outside(const struct change *c, const int parents[2])
{
	if (S_ISDIR(c->staged.mode) &&
	    (strcmp(c->name, ".git") == 0 || is_hosts_bare_repository(c, parents)))
		return GIT_TOP;
	return strcasecmp(c->name, ".git") == 0 ? GIT_CODE : GIT_NONE;
}

/* A submodule's name may have any number of components. A HEAD ends it. */
static enum git_role role_among_modules(const struct change *c, const int parents[2])
{
	if (has_below(parents[UPPER], c, "HEAD") ||
	    (S_ISDIR(c->host.mode) && has_below(parents[HOST], c, "HEAD")))
		return GIT_TOP;
	return GIT_PLAIN;
}

static enum git_role role_inside(const struct change *c, const int parents[2])
{
	const char *inner = c->path + c->git_top;
	const struct change *parent = c->parent;
	bool is_directory = S_ISDIR(c->staged.mode) && (!c->host.mode || S_ISDIR(c->host.mode));

	if (S_ISDIR(parent->staged.mode) && is_git_data(inner))
		return GIT_DATA;
	if (parent->git == GIT_CODE || strcasecmp(c->name, ".git") == 0)
		return GIT_CODE;
	if (strcmp(inner, "description") == 0 || strcmp(inner, "info/exclude") == 0 ||
	    is_git_progress(inner))
		return S_ISREG(c->staged.mode) || !c->staged.mode ? GIT_PLAIN : GIT_CODE;
	if (!is_directory)
		return GIT_CODE;
	if (strcmp(inner, "info") == 0 || strcmp(inner, "modules") == 0 ||
	    strcmp(inner, "worktrees") == 0)
		return GIT_PLAIN;
	if (path_within(inner, "worktrees"))
		return GIT_TOP;
	return path_within(inner, "modules") ? role_among_modules(c, parents) : GIT_CODE;
}

void change_mark_git(struct change *change, const int parents[2])
{
	const struct change *parent = change->parent;

	if (!parent || parent->git == GIT_NONE) {
		change->git = role_outside(change, parents);
		change->git_top = 0;
		return;
	}
	change->git_top =
		parent->git == GIT_TOP ? (size_t)(change->name - change->path) : parent->git_top;
	change->git = role_inside(change, parents);
}

const struct change *git_common_top(const struct change *top)
{
	const struct change *list = top->parent;

	if (list && list->git == GIT_PLAIN && strcmp(list->path + list->git_top, "worktrees") == 0)
		return list->parent;
	return top;
}
