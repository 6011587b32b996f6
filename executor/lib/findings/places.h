/*
 * Whether a hidden or protected file is still the one at its path. The kernel refuses to rename or
 * remove a mount point only for a process that has that mount in its own namespace.
 */
#ifndef SNUG_PLACES_H
#define SNUG_PLACES_H

#include "executor/lib/util/util.h"

/* The stamp of a staged path at which the sandbox has left the host's own file. */
#define STAMP_UNTOUCHED "untouched"

/*
 * `places` has a member for each real path: {"kind", "root", "upper"}. The root is the writable
 * grant that holds it, and if that is staged, "upper" is its upper layer. Returns a new object from
 * each path that exists to a stamp, which starts with its inode number unless it is untouched.
 */
json_t *places_identify(json_t *places);

#endif
