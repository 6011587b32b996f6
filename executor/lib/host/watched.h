/*
 * What a list of watched paths stands for on this host. @guard reports changes to these paths and
 * review holds them back, so both ask here. Besides each named path and all below it, that is:
 *
 *   - each link on the way to one of them or below it, and where that leads, at every step;
 *   - for a path below a ".git", the same path in every git directory in that project: those of
 *     submodules, worktrees and nested repositories, bare or not; and the `.git` files of these;
 *   - the files that Claude Code's instructions import.
 *
 * The files that decide this are a sandbox's to write, so the answer is never fit to grant
 * anything.
 */
#ifndef SNUG_WATCHED_H
#define SNUG_WATCHED_H

#include "executor/lib/util/util.h"

/* Each member is a set of absolute paths, unless it says otherwise. */
struct watched {
	json_t *entries;	 /* what is watched and exists; a link has its end as its value */
	json_t *absent;		 /* what would be watched, with all below it, if it existed */
	json_t *git_directories; /* all that were found */
	json_t *closed;		 /* directories that could not be searched for more */

	/* For watched.c and watched_search.c alone. */
	json_t *bounds, *patterns, *pending, *imported;
	json_t *trees, *singles, *ways; /* in lower case, as some file systems ignore case */
	json_t *plain;			/* directories that are known not to be links */
};

/*
 * `names` is a set of what pattern_expand gives. `roots` is an array of the real paths that a
 * sandbox could write: outside of these and of `names`, no directory is listed. Costs one walk of
 * the project if a name has a wildcard or lies below a ".git".
 */
struct watched *watched_find(json_t *names, const json_t *roots);
void watched_free(struct watched *watched);
/* The literal path that a name starts with, for the caller to free. */
char *watched_base(const char *name);

/* These take a path with no link above it, and read no file: the path need not exist. */
bool watched_covers(const struct watched *watched, const char *path);
/* Whether a link at `path` would decide what a watched path is. */
bool watched_leads_through(const struct watched *watched, const char *path);
/* Whether it lies in one of `roots` or `names`. */
bool watched_may_read(const struct watched *watched, const char *path);

/* For watched.c and watched_search.c alone. */
void watched_add(struct watched *watched, const char *path);
/* The path without links. Each link on the way becomes watched. NULL if there are too many. */
char *watched_resolve(struct watched *watched, const char *path);
void watched_search(struct watched *watched, json_t *names);

#endif
