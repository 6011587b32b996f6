/* Copies of mounts. Each function needs a mount namespace of the caller's own, and dies on failure.
 */
#ifndef SNUG_HOST_TREES_H
#define SNUG_HOST_TREES_H

#include <linux/mount.h>

#include "executor/lib/util/util.h"

/* `attributes` are MOUNT_ATTR_ flags, and `name` is for the message. */
void restrict_tree(int tree, unsigned int flags, unsigned int attributes, const char *name);
int clone_tree(int source, unsigned int attributes, const char *name);

#endif
