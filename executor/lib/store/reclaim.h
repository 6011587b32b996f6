/*
 * A container's other users are the user's subordinate ids. What they leave in a store may be
 * closed to the user, who can reach it only from a user namespace. These functions start a child
 * there when they must, so they are not for a confined process. They follow no link.
 */
#ifndef SNUG_RECLAIM_H
#define SNUG_RECLAIM_H

#include "executor/lib/util/util.h"

/* Whether `name` in the user's directory `parent` may be, or may hold, a file of another owner. */
bool reclaim_is_needed(int parent, const char *name);
/* Makes the user the owner of all that, and says so. `shown` is for messages. Dies on failure. */
void reclaim(int parent, const char *name, const char *shown);

/*
 * For a launch. `layer` is the locked directory that holds an overlay's "upper". A run with
 * containers marks it beforehand, since a killed run clears nothing up. Only a marked one is
 * searched, so other launches take no longer. Both die on failure.
 */
void layer_reclaim(int layer, const char *shown);
void layer_mark(int layer, const char *path, const json_t *plan);

/* Like tree_remove, also for what the user's subordinate ids own. */
bool tree_remove_all(int parent, const char *name);

#endif
