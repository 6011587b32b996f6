/* hide, protect and pin: mounts that take something away from the one beneath them. */
#include "executor/snugx/snugx.h"

/* Returns -1 in each case where a restriction is left out. */
static int open_restricted(const struct box *box, const struct mount *m)
{
	static const char failure[] =
		"cannot %s %s: %s; name the real path in the profile, or change it on the host";
	int point = open_without_links(box->root, m->at, m->on_link ? O_NOFOLLOW : 0);
	const char *cause;

	if (point >= 0 || errno == ENOENT || errno == ENOTDIR)
		return point;
	if (errno == ELOOP && (m->soft || m->kind == KIND_PIN))
		return -1;
	cause = errno == ELOOP ? "the way to it has a link" : strerror(errno);
	if (!m->entry.optional)
		die(failure, m->kind == KIND_HIDE ? "hide" : "protect", m->at, cause);
	warning(failure, m->kind == KIND_HIDE ? "hide" : "protect", m->at, cause);
	return -1;
}

void mount_restriction(struct box *box, struct mount *m)
{
	int point = open_restricted(box, m);

	if (point < 0)
		return;
	/* Deeper entries may still need mount points in these. */
	m->seal = m->kind != KIND_PIN && is_directory(point) &&
		  (m->kind == KIND_HIDE || is_own(box, point));
	if (m->kind != KIND_HIDE)
		attach(clone_tree(point, m->kind == KIND_PIN || m->seal ? 0 : READ_ONLY, m->at),
		       point, m->at);
	else if (m->seal)
		attach(new_tmpfs(box, 0, NULL), point, m->at);
	else
		cover_with_file(box, point, m->at, (struct content){ "", 0, 0444 });
}

/* A helper can ask for more restrictions, such as on what matches a pattern, but for no grant. */
void restrict_as_asked(struct box *box, const json_t *reply)
{
	json_t *entry;

	FOR_EACH (entry, member(reply, "restrict")) {
		struct mount m = { .at = text(entry, "at") };

		m.kind = text(entry, "kind") ? kind_named(text(entry, "kind")) : KIND_DIR;
		if (!m.at || !kind_restricts(m.kind))
			die("cannot understand a helper; install snug's programs together");
		mount_restriction(box, &m);
		seal(box, &m);
	}
}
