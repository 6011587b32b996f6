/* Writable layers that are not the host's own directory: thrown away, staged, or a cache. */
#include <sys/xattr.h>

#include "executor/snugx/snugx.h"

static int open_layer(int parent, const char *name, mode_t mode)
{
	if (mkdirat(parent, name, mode) < 0 && errno != EEXIST)
		return -1;
	return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* No sandbox sees the directories above a store, so none can have put a link there. */
static bool any_link(const struct link_rule *rule, const char *link)
{
	(void)rule, (void)link;
	return true;
}

/* The kernel must not follow the links: a ".." that reaches / would land in the new root. */
int open_store(const struct run *run, const struct mount *m, const char *name, mode_t mode)
{
	const char *store = text(m->entry, "store");
	const char *path = expand(run->variables, store ? store : "");
	const char *real = follow_host_links(&(struct link_rule){ "", NULL, any_link }, path);
	int fd = *path && real && make_directories(real)
			 ? open_layer(AT_FDCWD, format("%s/%s", real, name), mode)
			 : -1;

	if (fd < 0)
		die("cannot keep %s in %s: %m; make room there, or set XDG_DATA_HOME", m->at, path);
	return fd;
}

static const char *path_of(int fd)
{
	return format("/proc/self/fd/%d", fd);
}

void mount_overlay(struct run *run, struct box *box, const struct mount *m, int lower)
{
	AUTO_CLOSE int memory = -1, upper = -1, work = -1;
	struct stat status;
	int tree;

	/* The overlay's top directory takes its mode from the upper layer. */
	if (fstat(lower, &status) < 0 || !S_ISDIR(status.st_mode))
		die("cannot lay an overlay on %s: it is not a directory; grant it with `ro`",
		    m->at);
	if (m->kind == KIND_STAGED) {
		upper = open_store(run, m, "upper", status.st_mode & 0777);
		work = open_store(run, m, "work", 0700);
	} else {
		/* The layers' tmpfs ends up under the overlay, out of reach. */
		memory = new_tmpfs(box, number(m->entry, "size"), NULL);
		attach(fcntl(memory, F_DUPFD_CLOEXEC, 0), open_mount_point(box, m->at, true),
		       m->at);
		work = open_layer(memory, "work", 0700);
		if (fsetxattr(work, "user.snug", "", 0, 0) < 0) {
			bool skip = errno == EOPNOTSUPP && flag(m->entry, "optional") &&
				    unlinkat(memory, "work", AT_REMOVEDIR) == 0;

			(skip ? warning
			      : die)("%s lacks the host's content: a throw-away overlay "
				     "needs Linux 6.6; upgrade, or use `cache` or `staged`",
				     m->at);
			return;
		}
		upper = open_layer(memory, "upper", status.st_mode & 0777);
	}
	tree = new_filesystem("overlay", MOUNT_ATTR_NODEV,
			      (const char *[]){ "lowerdir", path_of(lower), "upperdir",
						path_of(upper), "workdir", path_of(work),
						"userxattr", NULL, NULL });
	if (tree < 0)
		die("cannot lay an overlay on %s: %m; it cannot span another mount, nor keep its "
		    "changes on NFS or overlayfs; grant it with `ro` or `rw`, or set XDG_DATA_HOME",
		    m->at);
	attach(tree, open_mount_point(box, m->at, true), m->at);
}
