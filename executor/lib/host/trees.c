#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/host/trees.h"

void restrict_tree(int tree, unsigned int flags, unsigned int attributes, const char *name)
{
	struct mount_attr change = { .attr_set = attributes };

	if (syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | flags, &change, sizeof(change)) <
	    0)
		die("cannot restrict %s: %m; run `snugc doctor` for the cause and the cure", name);
}

/* The copy is restricted while it is detached, so that it is never visible otherwise. */
int clone_tree(int source, unsigned int attributes, const char *name)
{
	int tree = (int)syscall(SYS_open_tree, source, "",
				AT_EMPTY_PATH | AT_RECURSIVE | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);

	if (tree < 0)
		die("cannot bind %s: %m; run `snugc doctor` for the cause and the cure", name);
	restrict_tree(tree, AT_RECURSIVE, attributes | MOUNT_ATTR_NOSUID, name);
	return tree;
}
