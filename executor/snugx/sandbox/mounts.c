/* Builds each kind of mount. A path is opened once, and that descriptor is what gets mounted. */
#include "executor/snugx/snugx.h"

static void place(struct box *box, const char *at, int tree)
{
	if (tree < 0)
		die("cannot make %s: %m; run `snugc doctor` for the cause and the cure", at);
	attach(tree, open_mount_point(box, at, is_directory(tree)), at);
}

static void mount_grant(struct run *run, const struct mount *m)
{
	AUTO_CLOSE int source = open_without_links(AT_FDCWD, m->source, 0);
	bool absent = errno == ENOENT || errno == ENOTDIR || errno == EACCES;

	if (source < 0 && absent && m->entry.optional) {
		if (m->kind == KIND_OVERLAY)
			mount_overlay_alone(run, m);
		return;
	}
	if (source < 0)
		die("the plan is stale: cannot open %s: %m; restore it, list it under `optional`, or "
		    "compile the plan again",
		    m->source);
	if (m->kind == KIND_OVERLAY || m->kind == KIND_STAGED)
		mount_overlay(run, m, source);
	else if (m->kind == KIND_DEV) /* read-only stops chmod, and not reading or writing */
		place(&run->box, m->at, clone_tree(source, MOUNT_ATTR_RDONLY, m->source));
	else
		place(&run->box, m->at,
		      clone_tree(source, m->kind == KIND_RO ? READ_ONLY : MOUNT_ATTR_NODEV, m->at));
}

static void mount_cache(struct run *run, const struct mount *m)
{
	unsigned int links = m->entry.no_links ? MOUNT_ATTR_NOSYMFOLLOW : 0;
	AUTO_CLOSE int store = open_store(run, m);

	place(&run->box, m->at, clone_tree(store, MOUNT_ATTR_NODEV | links, m->at));
}

/* The kernel refuses a new /proc that keeps access times otherwise than the host's does. */
static int new_proc(void)
{
	struct statvfs host;
	unsigned long has = statvfs("/proc", &host) < 0 ? ST_RELATIME : host.f_flag;
	unsigned int times = has & ST_NOATIME ? MOUNT_ATTR_NOATIME : MOUNT_ATTR_STRICTATIME;

	times = has & ST_RELATIME ? MOUNT_ATTR_RELATIME : times;
	times |= has & ST_NODIRATIME ? MOUNT_ATTR_NODIRATIME : 0;
	return new_filesystem("proc", MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC | times,
			      &(const char *){ NULL });
}

static void mount_one(struct run *run, struct mount *m)
{
	static const char *const pty_options[] = { "ptmxmode", "666", "mode", "620", NULL };
	struct box *box = &run->box;
	AUTO_CLOSE int fd = -1;

	if (m->entry.service)
		service_await(service_named(run, m->entry.service));
	switch (m->kind) {
	case KIND_CACHE:
		mount_cache(run, m);
		break;
	case KIND_SHARED:
		fd = channel_await(run, SHARED_MOUNT);
		if (fd >= 0)
			place(box, m->at, fcntl(fd, F_DUPFD_CLOEXEC, 0));
		break;
	case KIND_TMPFS:
		place(box, m->at, new_tmpfs(box, m->entry.size, m->entry.mode));
		break;
	case KIND_PROC:
		place(box, m->at, new_proc());
		break;
	case KIND_DEVPTS:
		place(box, m->at, new_filesystem("devpts", MOUNT_ATTR_NOEXEC, pty_options));
		break;
	case KIND_FILE:
		mount_file(run, m);
		break;
	case KIND_DIR:
	case KIND_SYMLINK:
		make_node(box, m);
		break;
	default:
		if (kind_restricts(m->kind))
			mount_restriction(box, m);
		else
			mount_grant(run, m);
	}
}

void view_build(struct run *run)
{
	for (size_t i = 0; i < run->box.count; i++)
		mount_one(run, &run->box.mounts[i]);
	for (size_t i = 0; i < run->box.count; i++)
		seal(&run->box, &run->box.mounts[i]);
}
