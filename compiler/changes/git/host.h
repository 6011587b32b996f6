/* Changing one of the host's git directories, so that it can be taken back. */
#ifndef SNUG_CHANGES_GIT_HOST_H
#define SNUG_CHANGES_GIT_HOST_H

#include "compiler/changes/git/git.h"
#include "compiler/changes/git/state.h"

struct host_directory {
	const char *store;	  /* of its stage */
	const char *own, *common; /* they differ for a linked worktree */
	const char *work_tree;	  /* "" if it has none */
	struct git_format format;
};

/* host.c */
/* Opens a directory by an absolute path that has no link in it. -1 sets errno. */
int host_open(const char *path);
/* For git itself to run there. A work tree is named, so that git looks for none. */
struct git_place hosts_place(const struct host_directory *host);
/* What the directory says now. */
json_t *host_state(const struct host_directory *host);
/* Fails before it changes anything if a key does not have its old value. It may fail midway. */
bool host_move(const struct host_directory *host, struct git_move move);
/* Makes an empty repository, or a linked worktree's directory. */
bool host_create(const struct host_directory *host, const char *shallow);
/* Removes what host_create and git have put there. */
bool host_remove(const struct host_directory *host);
/* Removes the lock on the index, if a snug that was killed has left it. */
void host_unlock(const struct host_directory *host);

/* undo.c. Each writes one step into the record, before that step is taken. */
/* `before` is the directory's state, which is empty if the step makes that directory. */
bool undo_note_move(struct git_record undo, const struct host_directory *host, struct git_move move,
		    const json_t *before);
/*
 * Moves the base of the staged git directory `path` into the record, and with `with_state` the
 * sandbox's state too. Returns the step's directory, or -1.
 */
int undo_take_staged(struct git_record undo, const struct stage *stage, const char *path,
		     bool with_state);
/* Notes what the stage has in their place. */
bool undo_note_staged(int step, const struct stage *stage, const char *path);

#endif
