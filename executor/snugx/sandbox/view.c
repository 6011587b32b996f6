/* The new root: its own file systems, its mount points, and the move into it. */
#include <stdint.h>
#include <sys/syscall.h>

#include "executor/snugx/snugx.h"

/* `options` is pairs of name and value, then NULL. A NULL value makes the name a flag. */
int new_filesystem(const char *type, unsigned int attributes, const char *const options[])
{
	AUTO_CLOSE int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	for (; context >= 0 && options[0]; options += 2)
		if (syscall(SYS_fsconfig, context,
			    options[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, options[0],
			    options[1], 0) < 0)
			return -1;
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, attributes | MOUNT_ATTR_NOSUID);
}

static struct stat status_of(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		die("cannot examine a mount: %m");
	return status;
}

bool is_directory(int fd)
{
	return S_ISDIR(status_of(fd).st_mode);
}

static char *device_of(int fd)
{
	return format("%jx", (uintmax_t)status_of(fd).st_dev);
}

bool is_own(const struct box *box, int fd)
{
	AUTO_FREE char *device = device_of(fd);

	return member(box->own, device);
}

/* A size of 0 is for those that become read-only. */
int new_tmpfs(struct box *box, json_int_t size, const char *mode)
{
	AUTO_FREE char *bytes = format("%" JSON_INTEGER_FORMAT, size);
	const char *options[] = { "mode", mode ? mode : "755", size ? "size" : NULL, bytes, NULL };
	int tree = new_filesystem("tmpfs", MOUNT_ATTR_NODEV, options);

	if (tree < 0)
		die("cannot make a tmpfs: %m; run `snugc doctor` for the cause and the cure");
	set_add(box->own, device_of(tree));
	return tree;
}

/* Takes both descriptors. */
void attach(int tree, int point, const char *name)
{
	if (point < 0 && errno == EXDEV)
		die("cannot mount %s: it is missing from a directory of the host, where snug creates "
		    "nothing; create it yourself, or mount elsewhere",
		    name);
	if (point < 0)
		die("cannot mount %s: %s; the plan is stale, so check the path and compile it again",
		    name, errno == ELOOP ? "the way to it has a link" : strerror(errno));
	if (syscall(SYS_move_mount, tree, "", point, "",
		    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
		die("cannot mount %s: %m; check that a file goes on a file, and a directory on a "
		    "directory",
		    name);
	close(tree);
	close(point);
}

/* The directory that holds `path`. EXDEV if it is the host's, where nothing may be created. */
int open_own_parent(struct box *box, const char *path)
{
	AUTO_FREE char *parent = format("%.*s", (int)(strrchr(path, '/') - path), path);
	int fd = open_mount_point(box, parent, true);

	if (fd >= 0 && !is_own(box, fd)) {
		close_fd(&fd);
		errno = EXDEV;
	}
	return fd;
}

/* A file may be mounted on a link, which is then covered and not followed. */
int open_mount_point(struct box *box, const char *path, bool directory)
{
	int flags = directory ? O_DIRECTORY : O_NOFOLLOW;
	int point = open_without_links(box->root, path, flags);
	AUTO_CLOSE int parent = -1;

	if (point >= 0 || errno != ENOENT || !*path)
		return point;
	parent = open_own_parent(box, path);
	if (parent < 0 || (directory ? mkdirat(parent, basename(path), 0755)
				     : mknodat(parent, basename(path), S_IFREG | 0444, 0)) < 0)
		return -1;
	return open_without_links(box->root, path, flags);
}

/* The new root lies on top of the old one, from which this process still resolves paths. */
void view_begin(struct box *box)
{
	if (syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		die("cannot detach from the host's mounts: %m; run `snugc doctor` for the cause and "
		    "the cure");
	box->root = new_tmpfs(box, 0, NULL);
	attach(fcntl(box->root, F_DUPFD_CLOEXEC, 0), open_without_links(AT_FDCWD, "/", 0), "/");
}

void seal(const struct box *box, const struct mount *m)
{
	AUTO_CLOSE int tree = m->seal ? open_without_links(box->root, m->at, 0) : -1;

	if (m->seal)
		restrict_tree(tree, 0, MOUNT_ATTR_RDONLY, m->at);
}

void view_enter(struct box *box)
{
	covers_detach(box);
	restrict_tree(box->root, 0, MOUNT_ATTR_RDONLY, "/");
	/* This leaves the old root on top of the new one, where the unmount finds it. */
	if (fchdir(box->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    syscall(SYS_umount2, ".", MNT_DETACH) < 0)
		die("cannot enter the new root: %m; run `snugc doctor` for the cause and the cure");
}
