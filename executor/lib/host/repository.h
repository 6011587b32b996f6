/*
 * Where git keeps one repository's settings. The files that say so are a sandbox's to write, so the
 * answer is fit only to restrict or to watch, never to grant.
 */
#ifndef SNUG_REPOSITORY_H
#define SNUG_REPOSITORY_H

#include "executor/lib/util/util.h"

/* Sets of paths. Start with two empty objects. */
struct repository {
	json_t *directories; /* its git directory, and those of its worktrees and submodules */
	json_t *pointers;    /* the `.git` files that lead to those */
	char *unlisted;	     /* a directory that could not be searched for more, or NULL */
};

/*
 * Adds what is reached from `dot_git`: a git directory, or a `.git` file. No directory is
 * read twice for one `repository`.
 */
void repository_find(struct repository *repository, const char *dot_git);

/* The real path that the `.git` in `top` stands for, to be freed; or NULL. */
char *repository_directory(const char *top);

/* The size of an object id in the git directory `directory`. */
size_t repository_hash_bytes(const char *directory);

/* If `path` lies below a ".git", the length of it up to the end of the last such; or else 0. */
size_t dot_git_length(const char *path);

/* The value of the first `worktree` key in the text of a git config, to be freed; or NULL. */
char *config_worktree(const char *text);

#endif
