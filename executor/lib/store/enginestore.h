/*
 * The host's side of a target's container store, {store}/engine:
 *
 *   lock      out of every sandbox's and every engine's view; says which run has the engine
 *   target    the path of the target, for `snugc engine list`
 *   names/    this run's hosts file and the volumes' labels; read-only to the engine
 *   images/, volumes/, tmp/    the engine's to write, and so hostile
 */
#ifndef SNUG_ENGINESTORE_H
#define SNUG_ENGINESTORE_H

#include <stdbool.h>

/* Each is one byte of the lock file. A lock lasts as long as the open file does. */
enum store_lock {
	STORE_MOUNTED, /* shared among the runs that have the store in view; gc holds it alone */
	STORE_ENGINE,  /* held by the one run whose engine has started */
};

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. Without `wait`, fails if another holds it. */
bool store_lock(int lock_file, enum store_lock which, short type, bool wait);
bool store_is_locked(int lock_file, enum store_lock which);

/* The run that last took STORE_ENGINE, in words. The caller frees it. */
char *store_holder(int lock_file);

#endif
