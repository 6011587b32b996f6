/*
 * A workspace is one set of staged changes to a target. A run without --name uses the target's
 * store itself, and one with a name uses named/NAME in it. Each holds:
 *
 *	project		the target's path, and what tells it from a later directory at that path
 *	staged/HASH/	a stage for each `staged` mount
 *	undo/N/		what each apply or discard took away
 */
#ifndef SNUG_WORKSPACE_H
#define SNUG_WORKSPACE_H

#include "executor/lib/util/util.h"

/* The workspace called `name`, which may be "" or NULL, in a target's store. */
char *workspace_path(const char *store, const char *name);
/* The stage of a plan's staged mount in this run's workspace. The upper layer is "upper" in it. */
char *stage_store_path(const json_t *variables, const json_t *mount);

#endif
