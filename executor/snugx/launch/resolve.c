/* Turns the plan's mounts into this host's: expanded, free of links, guarded and in order. */
#include "executor/snugx/snugx.h"

static const char *const kind_names[] = {
	[KIND_RO] = "ro",	    [KIND_RW] = "rw",	      [KIND_DEV] = "dev",
	[KIND_OVERLAY] = "overlay", [KIND_STAGED] = "staged", [KIND_CACHE] = "cache",
	[KIND_SHARED] = "shared",   [KIND_TMPFS] = "tmpfs",   [KIND_PROC] = "proc",
	[KIND_DEVPTS] = "devpts",   [KIND_DIR] = "dir",	      [KIND_FILE] = "file",
	[KIND_SYMLINK] = "symlink", [KIND_PIN] = "pin",	      [KIND_PROTECT] = "protect",
	[KIND_HIDE] = "hide",
};

static void add(struct box *box, struct mount mount)
{
	/* The array doubles whenever its length reaches a power of two. */
	if ((box->count & (box->count - 1)) == 0)
		box->mounts = reallocarray(box->mounts, 2 * box->count + 1, sizeof(mount));
	if (!box->mounts)
		die("out of memory");
	box->mounts[box->count++] = mount;
}

static const char *expand_path(const struct run *run, const json_t *entry, const char *key)
{
	const char *path = expand(run->variables, text(entry, text(entry, key) ? key : "at"));
	AUTO_FREE char *closed = format("%s/", path);

	if (path[0] != '/' || strstr(closed, "//") || strstr(closed, "/./") ||
	    strstr(closed, "/../"))
		die("the plan's path %s is not a plain one below /; compile the plan again", path);
	return path;
}

static void add_grant(const struct run *run, struct box *box, struct mount m)
{
	const char *named = expand_path(run, m.entry, "source");

	m.source = follow_host_links(&run->links, named);
	if (!m.source) {
		(flag(m.entry, "optional") ? warning : die)(
			"the plan is stale: %s is not granted, as the way to it has a link that a "
			"sandbox could have planted; check the link, and compile the plan again",
			named);
		return;
	}
	/* As on the host, the content stands once, and a restriction on it holds under any name. */
	m.moved = !text(m.entry, "source") && strcmp(m.source, m.at) != 0;
	if (m.moved) {
		add(box, (struct mount){ .kind = KIND_ALIAS, .at = m.at, .source = m.source });
		m.at = m.source;
	}
	add(box, m);
}

static void add_entry(const struct run *run, struct box *box, json_t *entry)
{
	struct mount m = { .at = expand_path(run, entry, "at"), .entry = entry };
	const char *real;

	m.kind = (enum kind)choose(text(entry, "kind"), kind_names, ARRAY_LEN(kind_names));
	if (m.kind <= KIND_STAGED) {
		add_grant(run, box, m);
		return;
	}
	m.source = expand(run->variables, text(entry, text(entry, "source") ? "source" : "at"));
	real = m.kind >= KIND_PIN || m.kind == KIND_SHARED ? follow_host_links(&run->links, m.at)
							   : NULL;
	if (real && strcmp(real, m.at) != 0 && !text(entry, "source")) {
		add(box, (struct mount){ m.kind, real, real, entry, .moved = true });
		m = (struct mount){ m.kind == KIND_SHARED ? KIND_ALIAS : m.kind, m.at, real, entry,
				    .soft = true };
	}
	add(box, m);
}

/* Applies `kind` wherever one of the first `grants` mounts shows `path`, a path of the host. */
static void guard(struct box *box, size_t grants, const char *path, enum kind kind)
{
	for (size_t i = 0; i < grants; i++) {
		struct mount m = box->mounts[i];
		const char *rest = m.kind <= KIND_STAGED ? path_within(path, m.source) : NULL;

		if (m.kind <= KIND_STAGED && kind == KIND_HIDE && path_within(m.source, path))
			die("%s cannot be granted: it holds snug's own keys or state; take it out "
			    "of the profile",
			    m.source);
		if (!rest)
			continue;
		add(box, (struct mount){ .kind = kind, .at = format("%s%s", m.at, rest) });
		/* Were a parent renamed, the next run would look for it in the wrong place. */
		for (int end = 1; kind == KIND_HIDE && m.kind == KIND_RW && rest[end]; end++)
			if (rest[end] == '/')
				add(box, (struct mount){ .kind = KIND_PIN,
							 .at = format("%s%.*s", m.at, end, rest) });
	}
}

static void guard_aliases(struct box *box, size_t grants, const char *path, enum kind kind)
{
	json_t *aliases = path ? host_aliases(path) : NULL, *unused;

	json_object_foreach (aliases, path, unused)
		guard(box, grants, path, kind);
}

static void guard_own_files(const struct run *run, struct box *box)
{
	size_t grants = box->count;
	json_t *entry;

	FOR_EACH (entry, member(run->plan, "private")) {
		const char *template = json_string_value(entry);
		const char *path = expand(run->variables, template);
		const char *real = realpath(path, NULL);

		/* Only what exists can be covered, and another run may fill it during this one. */
		if (!real && template[0] == '{' && !strchr(template, '/') && make_directories(path))
			real = realpath(path, NULL);
		guard_aliases(box, grants, real ? real : path, KIND_HIDE);
	}
	guard_aliases(box, grants, run->plan_file, KIND_PROTECT);
}

static int compare_mounts(const void *left, const void *right)
{
	const struct mount *a = left, *b = right;
	int order = strcmp(a->at, b->at);

	return order ? order : a->kind != b->kind ? (int)a->kind - (int)b->kind : a->soft - b->soft;
}

static const struct mount *nearest_above(const struct box *box, json_t *index, const char *path)
{
	for (size_t length = strlen(path); length-- > 1;) {
		json_t *found = path[length] == '/' ? json_object_getn(index, path, length) : NULL;

		if (found)
			return &box->mounts[json_integer_value(found)];
	}
	return NULL;
}

static bool adds_nothing(const struct mount *m, const struct mount *same, const struct mount *above)
{
	if (same && m->kind == same->kind &&
	    (m->kind >= KIND_ALIAS || (m->kind <= KIND_SHARED && !strcmp(m->source, same->source))))
		return true;
	if (same && m->kind < KIND_ALIAS)
		die("two of the plan's mounts meet at %s here; take one out of its profile, or use "
		    "another target",
		    m->at);
	if (same)
		return m->kind <= KIND_PIN;
	/* /bin, where it is a link into a /usr that is granted. */
	return m->moved && m->kind <= KIND_RW && above && m->kind == above->kind &&
	       strcmp(above->at, above->source) == 0;
}

static void order(struct box *box)
{
	json_t *index = json_object();
	size_t kept = 0;

	if (box->count)
		qsort(box->mounts, box->count, sizeof(*box->mounts), compare_mounts);
	for (size_t i = 0; i < box->count; i++) {
		struct mount m = box->mounts[i];
		const struct mount *same = member(index, m.at) ? &box->mounts[kept - 1] : NULL;

		if (adds_nothing(&m, same, nearest_above(box, index, m.at)))
			continue;
		if (json_object_set_new_nocheck(index, m.at, json_integer((json_int_t)kept)) < 0)
			die("out of memory");
		box->mounts[kept++] = m;
	}
	box->count = kept;
}

void mounts_resolve(struct run *run, struct box *box)
{
	json_t *entry;

	/* Links are judged against all of the writable grants, so those are known first. */
	FOR_EACH (entry, member(box->plan, "mounts"))
		if (text_is(entry, "kind", "rw") || text_is(entry, "kind", "staged")) {
			const char *named = expand_path(run, entry, "source");
			const char *real = follow_host_links(&run->links, named);

			set_add(run->links.writable, real ? real : named);
		}
	FOR_EACH (entry, member(box->plan, "mounts"))
		add_entry(run, box, entry);
	guard_own_files(run, box);
	order(box);
}
