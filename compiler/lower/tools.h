/* What the lowering of git and of the agents share. */
#ifndef SNUG_LOWER_TOOLS_H
#define SNUG_LOWER_TOOLS_H

#include "compiler/lower/lower.h"

/* tools.c. A file whose content `service` gives at launch. It gives way to a profile's own. */
void generated_file(struct compiler *c, const char *at, const char *service, json_t *from,
		    struct location where);
/* Keeps the host's programs that the sandbox could have written off this process's PATH. */
void restrict_host_path(struct compiler *c);
/* The real path, from the arena. NULL if there is none, or none that a plan could spell. */
const char *real_path(struct compiler *c, const char *path);
const char *parent_path(struct compiler *c, const char *path);
/* The start of a regular file, from the arena; NULL for anything else, a link included. */
const char *file_start(struct compiler *c, const char *path, size_t limit);

/* identity.c. The public key, inside, that `git commit -S` should use; or NULL. */
const char *key_for_commits(struct compiler *c);

/* worktree.c. Paths of this host; they differ for a linked worktree. */
struct git_directory {
	const char *own, *common;
};
/* Where the target's `.git` file leads, if that is outside it and points back; or else NULLs. */
struct git_directory outside_git_directory(struct compiler *c);
/* The worktree that an entry of COMMON/worktrees points back to, or NULL. */
const char *worktree_of(struct compiler *c, const char *entry);

/* program.c. Grants the host's `name` and what it needs to start, and puts it on PATH. */
void grant_program(struct compiler *c, const char *name, const char *package,
		   const struct setting *asked);

#endif
