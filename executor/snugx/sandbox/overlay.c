/* Writable layers that are not the host's own directory: thrown away, kept, staged, or a cache. */
#include <sys/file.h>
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
static int open_directory(const char *path, int how)
{
	const char *real = follow_host_links(&(struct link_rule){ "", NULL, any_link }, path);

	return *path && real && make_directories(real) ? open(real, how | O_CLOEXEC) : -1;
}

static const char *store_from_service(struct run *run, const struct mount *m)
{
	json_t *reply = m->entry.service ? service_named(run, m->entry.service)->reply : NULL;

	return text(member(reply, "stores"), m->entry.at);
}

/* The service gives an overlay no store while another run has that. */
static bool lasts(struct run *run, const struct mount *m)
{
	return m->kind == KIND_STAGED || (m->entry.store && store_from_service(run, m));
}

/* The mount's service may have chosen another store than the plan's usual one. */
int open_store(struct run *run, const struct mount *m)
{
	const char *path = store_from_service(run, m);
	int store;

	if (!path)
		path = expand(run->variables, m->entry.store ? m->entry.store : "");
	store = open_directory(path, O_PATH | O_DIRECTORY); /* a container may have closed it */
	if (store < 0)
		die("cannot keep %s in %s: %m; make room there, or set XDG_DATA_HOME", m->at, path);
	return store;
}

static char *path_of(int fd)
{
	return format("/proc/self/fd/%d", fd);
}

/* snugx keeps the lock, so it lasts for as long as the layer can be written. */
static bool lock_for_run(const struct run *run, int directory, enum message message)
{
	if (flock(directory, LOCK_SH) < 0)
		return false;
	channel_send(run, message, directory);
	return true;
}

/* The sweep removes what has no lock. It cannot look while this holds the parent's. */
static int open_scratch(const struct run *run)
{
	AUTO_CLOSE int parent = open_directory(expand(run->variables, SCRATCH_STORE), O_DIRECTORY);
	char *path = format("%s/XXXXXX", path_of(parent));
	int fd = -1;

	if (parent >= 0 && flock(parent, LOCK_SH) == 0 && mkdtemp(path))
		fd = open_layer(AT_FDCWD, path, 0700);
	if (fd >= 0 && !lock_for_run(run, fd, SCRATCH_IS_LOCKED))
		close_fd(&fd);
	return fd;
}

/* Before Linux 6.6 a tmpfs lacks the attributes that an overlay needs, so the disk serves. */
static int open_throw_away(struct run *run, const struct mount *m)
{
	AUTO_CLOSE int memory = new_tmpfs(&run->box, m->entry.size, NULL);
	int layers = openat(memory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* The tmpfs ends up under the overlay, out of reach. */
	attach(fcntl(memory, F_DUPFD_CLOEXEC, 0), open_mount_point(&run->box, m->at, true), m->at);
	if (fsetxattr(layers, "user.snug", "", 0, 0) == 0)
		return layers;
	close_fd(&layers);
	return open_scratch(run);
}

static int new_overlay(struct run *run, const struct mount *m, int lower, int layers)
{
	/* Without this, the end of the run would wait until the whole disk is synced. */
	const char *no_sync = m->kind == KIND_OVERLAY && lasts(run, m) ? "volatile" : NULL;
	AUTO_CLOSE int upper = -1, work = -1;
	struct stat status;

	/* The overlay's top directory takes its mode from the upper layer. */
	if (layers < 0 || fstat(lower, &status) < 0 ||
	    (upper = open_layer(layers, "upper", status.st_mode & 0777)) < 0 ||
	    (work = open_layer(layers, "work", 0700)) < 0 ||
	    (lasts(run, m) && !lock_for_run(run, upper, STAGE_IS_LOCKED)))
		return -1;
	return new_filesystem("overlay", MOUNT_ATTR_NODEV,
			      (const char *[]){ "lowerdir", path_of(lower), "upperdir",
						path_of(upper), "workdir", path_of(work),
						"userxattr", NULL, no_sync, NULL, NULL });
}

void mount_overlay(struct run *run, const struct mount *m, int lower)
{
	static const char failure[] =
		"cannot lay an overlay on %s: %m; it cannot span another mount, nor keep its changes "
		"on NFS or overlayfs; grant it with `ro` or `rw`, or set XDG_DATA_HOME";
	AUTO_CLOSE int layers = -1;
	int tree;

	if (!is_directory(lower))
		die("cannot lay an overlay on %s: it is not a directory; grant it with `ro`",
		    m->at);
	layers = lasts(run, m) ? open_store(run, m) : open_throw_away(run, m);
	tree = new_overlay(run, m, lower, layers);
	if (tree >= 0)
		attach(tree, open_mount_point(&run->box, m->at, true), m->at);
	else if (!lasts(run, m) && m->entry.optional && (layers < 0 || !is_own(&run->box, layers)))
		warning(failure, m->at); /* an old kernel with no fit disk: the empty tmpfs stays */
	else
		die(failure, m->at);
}

/* Where the host has no such directory, a layer that lasts lies on an empty one. */
void mount_overlay_alone(struct run *run, const struct mount *m)
{
	AUTO_CLOSE int point = lasts(run, m) ? open_mount_point(&run->box, m->at, true) : -1;
	AUTO_CLOSE int layers = point >= 0 ? open_store(run, m) : -1;
	AUTO_CLOSE int empty = open_layer(layers, "empty", 0700);

	if (point >= 0)
		mount_overlay(run, m, empty);
}
