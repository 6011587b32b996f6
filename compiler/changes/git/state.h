/*
 * What a git directory says, as an object of strings. Keys may be any bytes.
 *
 *	HEAD, refs/NAME		an object id, or "ref: " and another name
 *	index/PATH		"MODE ID STAGE", and after a comma each further stage
 *	stash/ID		its message; the oldest comes first
 *
 * A move is two such objects with the same keys, in which "" stands for nothing.
 */
#ifndef SNUG_CHANGES_GIT_STATE_H
#define SNUG_CHANGES_GIT_STATE_H

#include "compiler/changes/git/run.h"
#include "executor/lib/store/layers.h"

#define INDEX_PREFIX "index/"
#define STASH_PREFIX "stash/"
#define GITLINK_MODE "160000"
#define SYMLINK_MODE "120000"
#define NEW_HEAD "ref: refs/heads/main"

struct git_move {
	json_t *from, *to;
};

struct git_format {
	bool sha256, reftable;
};

/* state.c */
/* A linked worktree has only a HEAD and an index of its own. */
json_t *state_read(const struct git_place *place, bool is_linked);
/* The index that a checkout of `commit` has. For "", it is empty. */
json_t *state_of_commit(const struct git_place *place, const char *commit);
/* Never NULL. */
const char *state_value(const json_t *state, const char *key);
void state_put(json_t *state, const char *key, const char *value);
bool states_agree(const json_t *one, const json_t *other, const char *key);
/* The opposite, but a stash is known by its id, whatever its message. */
bool state_key_differs(const json_t *one, const json_t *other, const char *key);
/* The ref that HEAD names, or "". */
const char *state_branch(const json_t *state);
/* What follows the prefix, or NULL. */
const char *after_prefix(const char *text, const char *prefix);
/* The ref that a symbolic value names, or NULL. */
const char *symbolic_target(const char *value);
bool is_ref_key(const char *key);
bool is_object_id(const struct git_place *place, const char *text);
const char *empty_tree(const struct git_place *place);
/* As keys and values that each end with a NUL. The file is on disk once this returns. */
bool state_save(int directory, const char *name, json_t *state);
/* NULL if it is absent or cannot be read. */
json_t *state_load(int directory, const char *name);

/* move.c */
struct git_move move_new(void);
void move_add(struct git_move move, const char *key, const char *from, const char *to);
void move_free(struct git_move *move);
#define AUTO_MOVE __attribute__((cleanup(move_free)))
/* Each ref must still have its old value. All that name an object move in one transaction. */
bool move_refs(const struct git_place *place, struct git_move move);
bool move_index(const struct git_place *place, json_t *to);
bool move_has_index(struct git_move move);

/*
 * mirror.c. A mirror is a git directory of snug's own, with a copy of another's refs and index. It
 * has no hook, and its config says nothing but the format.
 */
struct scratch {
	char *path;
	int fd;
};
/* Makes a directory in `store` for mirrors, and removes those that a killed process left there. */
bool scratch_open(struct scratch *scratch, const char *store);
void scratch_close(struct scratch *scratch);
#define AUTO_SCRATCH __attribute__((cleanup(scratch_close)))
bool format_read(const struct scratch *scratch, struct layers directory, struct git_format *found);
/* The config of a repository that has just this format. The caller's to free. */
char *format_config(struct git_format wanted);
/* Adds what git needs to take `directory` for a git directory, but no config. False sets errno. */
bool skeleton_make(int directory, struct git_format wanted, bool is_linked);
/* Makes `path` below `parent`. It also has the objects in the directories that `borrowed` lists. */
bool mirror_make(int parent, const char *path, struct layers from, struct git_format wanted,
		 const char *borrowed);
/* The same for a linked worktree. `path` is worktrees/NAME in its repository's mirror. */
bool mirror_make_linked(int parent, const char *path, struct layers from, struct git_format wanted);

#endif
