/*
 * Whose linked worktree a directory is. Its `.git` file is a sandbox's to write, so the repository
 * must point back. A sandbox could also remove that file, to shed a set-up that restricts it, so
 * {state}/worktrees keeps a link for each worktree that has had a run.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/host/project.h"
#include "compiler/profile/templates.h"
#include "executor/lib/host/links.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

#define RECORDS "{state}/worktrees"

/* Cuts off the last name of `path`, and returns whether it was `name`. NULL stands for any. */
static bool cut_name(char *path, const char *name)
{
	char *slash = strrchr(path, '/');

	if (!slash || (name && strcmp(slash + 1, name) != 0))
		return false;
	*slash = '\0';
	return true;
}

/* git writes a real path there. A link on the way could have been put in a worktree's place. */
static bool points_back(const char *entry, const char *top)
{
	AUTO_FREE char *file = format("%s/gitdir", entry);
	AUTO_CLOSE int fd = open_regular(AT_FDCWD, file);
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, PATH_MAX, &(size_t){ 0 });
	AUTO_FREE char *named = NULL, *real = NULL;
	AUTO_CLOSE int direct = -1;

	if (!text)
		return false;
	named = format("%s/%.*s", text[0] == '/' ? "" : entry, (int)strcspn(text, "\r\n"), text);
	direct = open_without_links(AT_FDCWD, named, 0);
	real = direct < 0 ? NULL : realpath(named, NULL);
	return real && cut_name(real, ".git") && strcmp(real, top) == 0;
}

const char *worktree_owner(struct compiler *c, const char *top)
{
	AUTO_FREE char *dot_git = format("%s/.git", top);
	AUTO_FREE char *path = NULL;
	struct stat status;

	if (lstat(dot_git, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	path = repository_directory(top);
	if (!path || !points_back(path, top) || !cut_name(path, NULL) ||
	    !cut_name(path, "worktrees"))
		return NULL;
	/* A bare repository is its own top. */
	cut_name(path, ".git");
	return arena_format(&c->arena, "%s", path);
}

static const char *record_for(struct compiler *c, const char *top)
{
	AUTO_FREE char *hash = sha256_hex(top);

	return arena_format(&c->arena, "%s/%.32s", on_host(c, RECORDS), hash);
}

/* Tells the directory from a later one at the same path. A sandbox cannot replace its target. */
static const char *identity_of(struct compiler *c, const char *top)
{
	struct statx status = { 0 };

	statx(AT_FDCWD, top, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status);
	return arena_format(&c->arena, "%llu.%lld.%u:", (unsigned long long)status.stx_ino,
			    (long long)status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

const char *worktree_former_owner(struct compiler *c, const char *top)
{
	char text[2 * PATH_MAX] = "";
	const char *identity;

	if (readlink(record_for(c, top), text, sizeof(text) - 1) < 0)
		return NULL;
	identity = identity_of(c, top);
	if (strncmp(text, identity, strlen(identity)) != 0)
		return NULL;
	return arena_format(&c->arena, "%s", text + strlen(identity));
}

void worktree_remember(struct compiler *c)
{
	const char *top = c->project.top, *owner = c->project.directory;
	const char *former = worktree_former_owner(c, top), *record = record_for(c, top);
	AUTO_FREE char *text = format("%s%s", identity_of(c, top), owner);

	if (former && strcmp(former, owner) == 0)
		return;
	unlink(record);
	if (!make_directories(on_host(c, RECORDS)) ||
	    (symlink(text, record) < 0 && errno != EEXIST))
		die("cannot record the worktree in %s: %m; make room there, or set XDG_STATE_HOME",
		    on_host(c, RECORDS));
}
