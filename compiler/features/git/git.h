/* The host's git settings, and a worktree's directory. */
#ifndef SNUG_FEATURE_GIT_H
#define SNUG_FEATURE_GIT_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

/* The note of the mount that keeps a repository's list of worktrees read-only. */
#define NOTE_WORKTREES "git would prune the worktrees it cannot see"

extern const struct key git_keys[];
lowering_step lower_git;
describer describe_git;

/* worktree.c. Paths of this host; they differ for a linked worktree. */
struct git_directory {
	const char *own, *common;
};
/* Where the target's `.git` file leads, if that is outside it and points back; or else NULLs. */
struct git_directory outside_git_directory(struct compiler *c);
/* The same directory of its own, whether or not it points back. It is not fit to be granted. */
const char *claimed_git_directory(struct compiler *c);
/* The worktree that an entry of COMMON/worktrees points back to, or NULL. */
const char *worktree_of(struct compiler *c, const char *entry);

/* stand_in.c. Without `git = "extract"`: has git's failure in such a target name @git. */
void add_stand_in(struct compiler *c);

#endif
