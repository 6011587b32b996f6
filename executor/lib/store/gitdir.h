/*
 * Git directories in a stage. Their data is never copied to the host: see compiler/changes/git.
 *
 * When a run begins, the host's refs and index are frozen: they are copied into the upper layer,
 * where nothing that the host does can change them, and into STORE/git as the base that tells
 * later what the sandbox moved. When it ends, they are thawed if it moved nothing.
 *
 * A `path` here is that of a git directory, below the stage's root.
 */
#ifndef SNUG_GITDIR_H
#define SNUG_GITDIR_H

#include "executor/lib/store/layers.h"
#include "executor/lib/store/stage.h"

/* In a stage's directory: the bases, and what `snugc changes` makes while it runs. */
#define GIT_BASES "git"
#define GIT_SCRATCH "scratch"
/* Beside a base: the base of the oldest run whose changes wait. */
#define GIT_FIRST ".first"

/* gitdir.c */
/* Sets `git` and `git_top`. The descriptors are its directory on each side, or -1. */
void change_mark_git(struct change *change, const int parents[2]);
/* Whether a path within a git directory is data, with all that is below it. */
bool is_git_data(const char *inner);
/* Whether it says that a merge, a revert or a cherry-pick is under way. */
bool is_git_progress(const char *inner);
/* For a GIT_TOP: that of the repository, if this is a linked worktree's, or else itself. */
const struct change *git_common_top(const struct change *top);

/* gitstate.c. A state is the files in which git keeps refs, stashes and the index. */
/* These three set errno when they fail. */
bool git_state_copy(struct layers from, int to);
/* Whiteouts move too. */
bool git_state_move(int from, int to);
bool git_state_remove(int directory);
bool git_state_is_in(int directory);
/* What it says, as strings for json_equal. Packing and stat data do not count. NULL if unsure. */
json_t *git_state_read(struct layers from);

/* gitfreeze.c */
/* Where the base lies, from the stage's directory `store`. `suffix` may be "". */
char *git_base_name(const char *path, const char *suffix);
struct layers git_base(int store, const char *path, const char *suffix);
/* Whether the upper layer holds the whole state, and the base says what that began as. */
bool git_is_frozen(int store, const char *path);
/* The layers that hold the sandbox's state. */
struct layers git_staged_state(const struct stage *stage, const char *path);
/* Whether the sandbox may have changed the state of this GIT_TOP. */
bool git_has_moved(const struct stage *stage, const struct change *top);
/* The rest need the lock. This makes `state` the sandbox's, with that base. False sets errno. */
bool git_freeze_as(const struct stage *stage, const char *path, int base, int state);
/* Freezes the root's repository, its submodules, and its worktrees that lie in `target`. */
void git_freeze(const struct stage *stage, const char *target);
/* Takes a scan's result, and returns what git_count_waiting would. It only removes files. */
size_t git_thaw(const struct stage *stage, const struct change *top);
/* How many repositories have work waiting. */
size_t git_count_waiting(const struct stage *stage, const struct change *top);

#endif
