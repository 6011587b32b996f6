/* Builds each kind of mount. A path is opened once, and that descriptor is what gets mounted. */
#include "executor/snugx/snugx.h"

#define READ_ONLY (MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV)

static bool is_directory(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		die("cannot examine a mount: %m");
	return S_ISDIR(status.st_mode);
}

static void place(struct box *box, const char *at, int tree)
{
	if (tree < 0)
		die("cannot make %s: %m; run `snugc doctor` for the cause and the cure", at);
	attach(tree, open_mount_point(box, at, is_directory(tree)), at);
}

static void mount_grant(struct run *run, struct box *box, const struct mount *m)
{
	AUTO_CLOSE int source = open_without_links(AT_FDCWD, m->source, 0);
	bool absent = errno == ENOENT || errno == ENOTDIR || errno == EACCES;

	if (source < 0 && absent && flag(m->entry, "optional"))
		return;
	if (source < 0)
		die("the plan is stale: cannot open %s: %m; restore it, list it under `optional`, or "
		    "compile the plan again",
		    m->source);
	if (m->kind == KIND_OVERLAY || m->kind == KIND_STAGED)
		mount_overlay(run, box, m, source);
	else if (m->kind == KIND_DEV) /* read-only stops chmod, and not reading or writing */
		place(box, m->at, clone_tree(source, MOUNT_ATTR_RDONLY, m->source));
	else
		place(box, m->at,
		      clone_tree(source, m->kind == KIND_RO ? READ_ONLY : MOUNT_ATTR_NODEV, m->at));
}

static void write_file(int directory, const char *name, const char *content, mode_t mode)
{
	AUTO_CLOSE int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0 || !write_all(fd, content, strlen(content)))
		die("cannot create the file %s: %m; check for another mount there", name);
}

/* Lays a read-only file on `point`. It needs a name only until it has been mounted. */
static void cover_with_file(struct box *box, int point, const char *at, const char *content,
			    mode_t mode)
{
	AUTO_CLOSE int file = -1;

	if (point < 0)
		attach(-1, point, at);
	write_file(box->root, ".snug-cover", content, mode);
	file = open_without_links(box->root, ".snug-cover", 0);
	attach(clone_tree(file, READ_ONLY, at), point, at);
	if (unlinkat(box->root, ".snug-cover", 0) < 0)
		die("cannot tidy up after %s: %m", at);
}

static void place_file(struct box *box, const char *at, const char *content, mode_t mode)
{
	AUTO_CLOSE int parent = open_own_parent(box, at);

	if (parent >= 0)
		write_file(parent, basename(at), content, mode);
	else
		cover_with_file(box, errno == EXDEV ? open_mount_point(box, at, false) : -1, at,
				content, mode);
}

/* Templates are for account files, in which a value must not end its field or its line. */
static const char *fill_template(const struct run *run, const char *template)
{
	json_t *fields = json_object(), *value;
	const char *name;

	json_object_foreach (run->variables, name, value) {
		AUTO_FREE char *field = format("%s", json_string_value(value));

		for (char *c; (c = strpbrk(field, ":\n"));)
			*c = '_';
		bind_variable(fields, name, field);
	}
	return expand(fields, template);
}

static mode_t mode_of(const struct mount *m, mode_t usual)
{
	return text(m->entry, "mode") ? (mode_t)strtoul(text(m->entry, "mode"), NULL, 8) : usual;
}

static void mount_file(const struct run *run, struct box *box, const struct mount *m, json_t *reply)
{
	const char *content = text(m->entry, "text");

	if (reply)
		content = text(member(reply, "files"), text(m->entry, "at"));
	if (text(m->entry, "template"))
		content = fill_template(run, text(m->entry, "template"));
	if (content)
		place_file(box, m->at, content, mode_of(m, 0644));
}

static void make_node(struct box *box, const struct mount *m)
{
	AUTO_CLOSE int parent = open_own_parent(box, m->at);

	if (parent >= 0 &&
	    (m->kind == KIND_DIR ? mkdirat(parent, basename(m->at), mode_of(m, 0755))
				 : symlinkat(m->source, parent, basename(m->at))) == 0)
		return;
	/* In a directory of the host, or behind another alias, the host's own link is there. */
	if (m->kind != KIND_ALIAS || (errno != EXDEV && errno != ELOOP))
		die("cannot create %s: %s; move it in the profile", m->at,
		    errno == EXDEV ? "snug creates nothing in a directory of the host"
				   : strerror(errno));
}

static void mount_restriction(struct box *box, struct mount *m)
{
	int point = open_without_links(box->root, m->at, 0);
	struct stat status;

	if (point < 0 && (errno == ENOENT || errno == ENOTDIR))
		return;
	if (point < 0 && errno == ELOOP && (m->soft || m->kind == KIND_PIN))
		return;
	if (point < 0) {
		(flag(m->entry, "optional") ? warning : die)(
			"cannot %s %s: %s; name the real path in the profile, or change it on the host",
			m->kind == KIND_HIDE ? "hide" : "protect", m->at,
			errno == ELOOP ? "the way to it has a link" : strerror(errno));
		return;
	}
	/* Deeper entries may still need mount points in these. */
	m->seal = m->kind != KIND_PIN && is_directory(point) &&
		  (m->kind == KIND_HIDE || is_own(box, point));
	/* A cover is read-only already, and nothing can be mounted on a file without a name. */
	if (m->kind != KIND_HIDE && is_own(box, point) && !fstat(point, &status) &&
	    !status.st_nlink)
		close(point);
	else if (m->kind != KIND_HIDE)
		attach(clone_tree(point, m->kind == KIND_PIN || m->seal ? 0 : READ_ONLY, m->at),
		       point, m->at);
	else if (m->seal)
		attach(new_tmpfs(box, 0, NULL), point, m->at);
	else
		cover_with_file(box, point, m->at, "", 0444);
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

static void mount_one(struct run *run, struct box *box, struct mount *m)
{
	static const char *const pty_options[] = { "ptmxmode", "666", "mode", "620", NULL };
	const char *service = text(m->entry, "service");
	json_t *reply = service ? service_await(service_named(run, service)) : NULL;
	AUTO_CLOSE int fd = -1;

	switch (m->kind) {
	case KIND_CACHE:
		fd = open_store(run, m, ".", 0700);
		place(box, m->at, clone_tree(fd, MOUNT_ATTR_NODEV, m->at));
		break;
	case KIND_SHARED:
		if (!receive_fd(run->engine_link, &fd))
			_exit(EXIT_REFUSED);
		if (fd >= 0)
			place(box, m->at, fcntl(fd, F_DUPFD_CLOEXEC, 0));
		break;
	case KIND_TMPFS:
		place(box, m->at, new_tmpfs(box, number(m->entry, "size"), text(m->entry, "mode")));
		break;
	case KIND_PROC:
		place(box, m->at, new_proc());
		break;
	case KIND_DEVPTS:
		place(box, m->at, new_filesystem("devpts", MOUNT_ATTR_NOEXEC, pty_options));
		break;
	case KIND_FILE:
		mount_file(run, box, m, reply);
		break;
	case KIND_DIR ... KIND_ALIAS:
		make_node(box, m);
		break;
	case KIND_PIN ... KIND_HIDE:
		mount_restriction(box, m);
		break;
	case KIND_RO ... KIND_STAGED:
		mount_grant(run, box, m);
	}
}

void view_build(struct run *run, struct box *box)
{
	for (size_t i = 0; i < box->count; i++)
		mount_one(run, box, &box->mounts[i]);
	if (box == &run->sandbox)
		place_file(box, "/snug/plan.json", run->canonical, 0444);
}
