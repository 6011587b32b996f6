/* Which changes the host might run: watched paths, and all of .git that is not known to be data. */
#include <fcntl.h>
#include <string.h>

#include "executor/lib/host/watched.h"
#include "executor/lib/store/gitdir.h"

static const char *const git_code[] = { "commondir", "config", "config.worktree", "hooks" };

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

/* git takes any directory with a HEAD for a repository, whatever its name. */
static bool completes_repository(const struct change *c, const int parents[2])
{
	bool adds_head = strcasecmp(c->name, "HEAD") == 0 && !c->host.mode;

	for (size_t i = 0; i < ARRAY_LEN(git_code); i++)
		if (adds_head ? has_entry(parents, git_code[i])
			      : strcasecmp(c->name, git_code[i]) == 0 && has_entry(parents, "HEAD"))
			return true;
	return false;
}

/* A new worktree's directory says where its repository is. */
static bool is_git_code(const struct change *c, const int parents[2])
{
	if (c->git == GIT_TOP)
		return !S_ISDIR(c->host.mode) && (c->host.mode || git_common_top(c) != c);
	return c->git == GIT_CODE || (c->git == GIT_NONE && completes_repository(c, parents));
}

void change_hold(struct change *change, const int parents[2])
{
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
