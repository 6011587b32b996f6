/* The files, directories and links that snugx makes itself. None is made on the host. */
#include <sys/syscall.h>

#include "executor/snugx/snugx.h"

/* Only what is attached can be bound elsewhere, so the covers stand here until all are laid. */
#define COVERS "/.snug-covers"

static void write_file(int directory, const char *name, const char *content, mode_t mode)
{
	AUTO_CLOSE int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0 || !write_all(fd, content, strlen(content)))
		die("cannot create the file %s: %m; check for another mount there", name);
}

/* Lays a read-only file on `point`, and takes that descriptor. */
void cover_with_file(struct box *box, int point, const char *at, const char *content, mode_t mode)
{
	static size_t count;
	AUTO_FREE char *name = format("cover-%zu", count++);
	AUTO_CLOSE int file = -1;

	if (point < 0)
		attach(-1, point, at);
	if (box->covers < 0) {
		box->covers = new_tmpfs(box, 0, NULL);
		attach(fcntl(box->covers, F_DUPFD_CLOEXEC, 0), open_mount_point(box, COVERS, true),
		       COVERS);
	}
	write_file(box->covers, name, content, mode);
	file = open_without_links(box->covers, name, 0);
	attach(clone_tree(file, READ_ONLY, at), point, at);
}

void covers_detach(struct box *box)
{
	if (box->covers >= 0 &&
	    (fchdir(box->covers) < 0 || syscall(SYS_umount2, ".", MNT_DETACH) < 0 ||
	     unlinkat(box->root, basename(COVERS), AT_REMOVEDIR) < 0))
		die("cannot take %s out of the sandbox: %m", COVERS);
	close_fd(&box->covers);
}

void place_file(struct box *box, const char *at, const char *content, mode_t mode)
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
	return m->entry.mode ? (mode_t)strtoul(m->entry.mode, NULL, 8) : usual;
}

void mount_file(struct run *run, const struct mount *m)
{
	const char *content = m->entry.text;

	if (m->entry.service)
		content = text(member(service_named(run, m->entry.service)->reply, "files"),
			       m->entry.at);
	if (m->entry.template)
		content = fill_template(run, m->entry.template);
	if (content)
		place_file(&run->box, m->at, content, mode_of(m, 0644));
}

void make_node(struct box *box, const struct mount *m)
{
	AUTO_CLOSE int parent = open_own_parent(box, m->at);

	if (parent >= 0 &&
	    (m->kind == KIND_DIR ? mkdirat(parent, basename(m->at), mode_of(m, 0755))
				 : symlinkat(m->source, parent, basename(m->at))) == 0)
		return;
	/* In a directory of the host, or behind another alias, the host's own link is there. */
	if (!m->alias || (errno != EXDEV && errno != ELOOP))
		die("cannot create %s: %s; move it in the profile", m->at,
		    errno == EXDEV ? "snug creates nothing in a directory of the host"
				   : strerror(errno));
}
