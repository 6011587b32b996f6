/* Which set-up a directory has. Every directory here is a real path. */
#ifndef SNUG_HOST_PROJECT_H
#define SNUG_HOST_PROJECT_H

#include "compiler/profile/compiler.h"

/* Where the set-up of exactly this directory is, or would be. */
const char *project_file(struct compiler *c, const char *directory);
/* The project that `directory` is or lies in. Its `file` is NULL if there is none. */
struct project_setup project_find(struct compiler *c, const char *directory);
/* The same for the current directory. */
struct project_setup project_here(struct compiler *c);
/* Whether the current directory has a set-up. */
bool is_in_project(void);
/* Whether the request names the set-up's profile, as in `-p this_project`. */
bool project_is_asked_for(const struct request *request);
/* Sets c->project as the request asks, for the directory that it names. Returns the target. */
const char *project_choose(struct compiler *c, const char *directory);
/* Warns if c->project.top was moved, and a set-up stays behind. */
void tell_if_moved(struct compiler *c);
/* Warns if the target is no repository, and has several directly in it. */
void warn_of_repositories(struct compiler *c);

/* worktrees.c. The working tree of the repository that has `top` as a linked worktree, or NULL. */
const char *worktree_owner(struct compiler *c, const char *top);
/* Records, before a run, that c->project.top is a linked worktree of c->project.directory. */
void worktree_remember(struct compiler *c);
/* The directory that was so recorded for `top`, or NULL. */
const char *worktree_former_owner(struct compiler *c, const char *top);

/* moved.c. Records that the directory at c->project.top has the set-up of c->project.directory. */
void place_remember(struct compiler *c);
/* If `top` was so recorded at another path, the directory whose set-up it had. Otherwise NULL. */
const char *set_up_before_move(struct compiler *c, const char *top);

#endif
