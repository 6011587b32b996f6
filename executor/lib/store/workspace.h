/*
 * A workspace is one set of staged changes to a target. A run without --name uses the target's
 * store itself, and one with a name uses named/NAME in it. Each holds:
 *
 *	project		the target's path, and what tells it from a later directory at that path
 *	staged/HASH/	a stage for each `staged` mount
 *	undo/		what each apply or discard took away; see compiler/changes/record.h
 */
#ifndef SNUG_WORKSPACE_H
#define SNUG_WORKSPACE_H

#include "executor/lib/store/stage.h"

/* A link to the record of an action of `snugc changes` that is under way, or was interrupted. */
#define RECORD_PENDING "undo/pending"
/* Begins the name of a workspace that was set aside. */
#define FORMER_PREFIX "former-"

struct workspace {
	char *path;
	char *target;	/* NULL if version 0.1.0 made it, or if it is absent */
	char *identity; /* of that directory */
	struct stage *stages;
	size_t count;
};

/* The workspace called `name`, which may be "" or NULL, in a target's store. */
char *workspace_path(const char *store, const char *name);
/* The stage of a plan's staged mount in this run's workspace. The upper layer is "upper" in it. */
char *stage_store_path(const json_t *variables, const json_t *mount);

/* Opens each stage that is there, and locks none. A workspace that is absent has none. */
void workspace_open(struct workspace *workspace, const char *path);
void workspace_close(struct workspace *workspace);
/* Locks all of its stages. False if one is in use. */
bool workspace_lock(struct workspace *workspace);
bool workspace_has_changes(const struct workspace *workspace);
/* Whether an action of `snugc changes` is under way in it, or was interrupted. */
bool workspace_is_unfinished(const char *path);
/* Whether it is unfinished, or may have changes. This makes no file and takes no lock. */
bool workspace_has_waiting(const char *path);

/* Whether it may hold a record that is under seven days old. */
bool workspace_can_undo(const char *path);
/* Removes the records that are over seven days old. */
void workspace_expire(const char *path);

/* What tells a directory from any other that had or will have its path; NULL if it is absent. */
char *directory_identity(const char *path);
/* Whether the directory that its changes were made in is no longer at `target`. */
bool workspace_is_orphaned(const struct workspace *workspace, const char *target);
/* Whether the workspace at `path` was made for the directory with this identity. */
bool workspace_belongs_to(const char *path, const char *identity);
/* The target that the workspace at `path` names, for the caller to free; or NULL. */
char *workspace_target(const char *path);
/* Writes down that the workspace at `path` belongs to the directory that is at `target` now. */
void workspace_bind(const char *path, const char *target);
/* Moves all that a locked workspace holds to `path`, where there is no workspace. */
void workspace_move(const struct workspace *workspace, const char *path);
/* Moves a locked workspace to an unused name in `store`, and returns that name. */
char *workspace_set_aside(const struct workspace *workspace, const char *store);
/* Removes a locked workspace that has no change and no record. Returns whether it did. */
bool workspace_remove_if_unused(const struct workspace *workspace);
/* If this run's workspace belongs to an earlier project at the target's path, sets it aside. */
void workspace_disown(const json_t *variables);

#endif
