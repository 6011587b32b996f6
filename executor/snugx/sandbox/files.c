/* The files, directories and links that snugx makes itself. None is made on the host. */
#include <sodium.h>
#include <sys/syscall.h>

#include "executor/snugx/snugx.h"

/* Only what is attached can be bound elsewhere, so the covers stand here until all are laid. */
#define COVERS "/.snug-covers"

static void write_file(int directory, const char *name, struct content content)
{
	AUTO_CLOSE int fd =
		openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, content.mode);

	if (fd < 0 || !write_all(fd, content.bytes, content.length))
		die("cannot create the file %s: %m; check for another mount there", name);
}

/* Lays a read-only file on `point`, and takes that descriptor. */
void cover_with_file(struct box *box, int point, const char *at, struct content content)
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
	write_file(box->covers, name, content);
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

void place_file(struct box *box, const char *at, struct content content)
{
	AUTO_CLOSE int parent = open_own_parent(box, at);

	if (parent >= 0)
		write_file(parent, basename(at), content);
	else
		cover_with_file(box, errno == EXDEV ? open_mount_point(box, at, false) : -1, at,
				content);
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

/* JSON holds only text, so a helper sends other bytes in base64. */
static void decode(struct content *content, const char *at)
{
	const char *base64 = content->bytes;
	void *bytes = allocate(content->length + 1, 1);

	content->bytes = bytes;
	if (sodium_base642bin(bytes, content->length, base64, content->length, NULL,
			      &content->length, NULL, sodium_base64_VARIANT_ORIGINAL) < 0)
		die("cannot understand a helper's %s; install snug's programs together", at);
}

void mount_file(struct run *run, const struct mount *m)
{
	const json_t *reply = m->entry.service ? service_named(run, m->entry.service)->reply : NULL;
	const char *base64 = text(member(reply, "binary_files"), m->entry.at);
	struct content content = { m->entry.text, 0, mode_of(m, 0644) };

	if (reply)
		content.bytes = base64 ? base64 : text(member(reply, "files"), m->entry.at);
	if (m->entry.template)
		content.bytes = fill_template(run, m->entry.template);
	if (!content.bytes)
		return;
	content.length = strlen(content.bytes);
	if (base64)
		decode(&content, m->at);
	place_file(&run->box, m->at, content);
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
