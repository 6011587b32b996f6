/*
 * Whose a target's store is. A store is named for a hash of the target's path, so its file "owner"
 * has the path, and the disk on which that lay. Each run holds a shared lock on the store's
 * directory, and `snugc gc` removes nothing without the exclusive one.
 */
#ifndef SNUG_OWNER_H
#define SNUG_OWNER_H

#include "executor/lib/util/util.h"

#define OWNER_FILE "owner"

enum { OWNER_FORMAT = 1, STORE_NAME_LENGTH = 32 };

/*
 * Makes this run's store, waits for its lock, and writes the owner down. The lock lasts as long as
 * this process. Dies on failure.
 */
void store_claim(const json_t *variables);

/* A new {"format", "target", "disk"}, or NULL if the store has no such file. */
json_t *owner_read(const char *store);
/* Whether the store has the name that goes with this path. */
bool store_is_for(const char *store, const char *target);

/*
 * Text that tells the file system that holds a real path, and where that is mounted. It stays the
 * same after a boot. NULL if the path cannot be examined.
 */
char *disk_of(const char *path);

#endif
