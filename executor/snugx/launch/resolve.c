/* Turns the plan's mounts into this host's: expanded, free of links, guarded and in order. */
#include <sys/mman.h>

#include "executor/snugx/snugx.h"

static void add(struct box *box, struct mount mount)
{
	/* The array doubles whenever its length reaches a power of two. */
	if ((box->count & (box->count - 1)) == 0)
		box->mounts = reallocarray(box->mounts, 2 * box->count + 1, sizeof(mount));
	if (!box->mounts)
		die("out of memory");
	box->mounts[box->count++] = mount;
}

static const char *expand_path(const struct run *run, const char *template)
{
	const char *path = expand(run->variables, template);

	if (path[0] != '/' || !path_is_plain(path))
		die("the plan's path %s is not a plain one below /; compile the plan again", path);
	return path;
}

static void add_alias(struct box *box, const char *at, const char *real)
{
	add(box, (struct mount){ .kind = KIND_SYMLINK, .at = at, .source = real, .alias = true });
}

static void add_grant(struct run *run, struct mount m)
{
	static const char linked[] =
		"%s is not granted, as the way to it has a link that a sandbox could have planted; "
		"check the link, and compile a plan on this host, without --portable";
	const char *named = m.entry.source ? expand_path(run, m.entry.source) : m.at;

	m.source = follow_host_links(&run->links, named);
	if (!m.source && !m.entry.optional)
		die(linked, named);
	if (!m.source) {
		warning(linked, named);
		return;
	}
	/* As on the host, the content stands once, and a restriction on it holds under any name. */
	m.moved = !m.entry.source && strcmp(m.source, m.at) != 0;
	if (m.moved) {
		add_alias(&run->box, m.at, m.source);
		m.at = m.source;
	}
	add(&run->box, m);
}

/* A grant that one of the host's links has moved is restricted, and shared, at its real path. */
static void add_follower(struct run *run, struct mount m)
{
	const char *real = follow_host_links(&run->links, m.at);

	m.soft = real && strcmp(real, m.at) != 0;
	if (m.soft)
		add(&run->box, (struct mount){ m.kind, real, real, m.entry, .moved = true });
	if (m.soft && m.kind == KIND_SHARED)
		add_alias(&run->box, m.at, real);
	else
		add(&run->box, m);
}

static void add_cgroups(struct run *run)
{
	json_t *cgroups = own_cgroups(run), *source;
	const char *at;

	json_object_foreach (cgroups, at, source)
		add(&run->box, (struct mount){ KIND_RO, at, json_string_value(source),
					       .entry.optional = true });
}

static void add_entry(struct run *run, struct mount_entry entry)
{
	struct mount m = { entry.kind, expand_path(run, entry.at), .entry = entry };

	m.source = entry.source ? expand(run->variables, entry.source) : m.at;
	if (kind_shows_host(m.kind))
		add_grant(run, m);
	else if (m.kind == KIND_CGROUP)
		add_cgroups(run);
	else if (!entry.source && (kind_restricts(m.kind) || m.kind == KIND_SHARED))
		add_follower(run, m);
	else
		add(&run->box, m);
}

/* Applies `kind` wherever one of the first `grants` mounts shows `path`, a path of the host. */
static void guard(struct box *box, size_t grants, const char *path, enum mount_kind kind)
{
	for (size_t i = 0; i < grants; i++) {
		struct mount m = box->mounts[i];
		const char *rest = kind_shows_host(m.kind) ? path_within(path, m.source) : NULL;

		if (kind_shows_host(m.kind) && kind == KIND_HIDE && path_within(m.source, path))
			die("%s cannot be granted: it holds snug's own keys or state; take it out "
			    "of the profile",
			    m.source);
		if (!rest || (kind == KIND_PIN && m.kind != KIND_RW))
			continue;
		add(box, (struct mount){ .kind = kind,
					 .at = format("%s%s", m.at, rest),
					 .on_link = kind == KIND_PIN });
		/* Were a parent renamed, the next run would find another file at this path. */
		for (int end = 1; m.kind == KIND_RW && rest[0] && rest[end]; end++)
			if (rest[end] == '/')
				add(box, (struct mount){ .kind = KIND_PIN,
							 .at = format("%s%.*s", m.at, end, rest) });
	}
}

static void guard_aliases(struct box *box, size_t grants, const char *path, enum mount_kind kind)
{
	json_t *aliases = path ? host_aliases(path) : NULL, *unused;

	json_object_foreach (aliases, path, unused)
		guard(box, grants, path, kind);
}

static void guard_private(const struct run *run, struct box *box, size_t grants,
			  const char *template)
{
	const char *path = expand(run->variables, template), *link;
	json_t *links = json_object(), *unused;
	const char *real = follow_every_link(path, links);
	bool absent = access(path, F_OK) < 0 && errno == ENOENT;

	if (!real || (absent && lstat(path, &(struct stat){ 0 }) == 0))
		die("%s is a link to nothing, and a sandbox might fill the gap; repair it", path);
	/* Only what exists can be covered, and another run may fill it during this one. */
	if (absent && template[0] == '{' && !strchr(template, '/'))
		make_directories(path);
	guard_aliases(box, grants, real, KIND_HIDE);
	/* Were one of these replaced, the next run would find other keys and profiles. */
	json_object_foreach (links, link, unused)
		guard_aliases(box, grants, link, KIND_PIN);
}

static void guard_own_files(const struct run *run, struct box *box)
{
	size_t grants = box->count;
	json_t *entry;

	FOR_EACH (entry, member(run->plan, "private"))
		guard_private(run, box, grants, json_string_value(entry));
	guard_aliases(box, grants, run->plan_file, KIND_PROTECT);
}

static int compare_mounts(const void *left, const void *right)
{
	const struct mount *a = left, *b = right;
	int order = strcmp(a->at, b->at);

	if (order != 0)
		return order;
	if (a->kind != b->kind)
		return kind_outranks(a->kind, b->kind) ? 1 : -1;
	return a->alias != b->alias ? a->alias - b->alias : a->soft - b->soft;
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

/* `m` comes after `earlier` at the same path. */
static bool is_covered_by(const struct mount *m, const struct mount *earlier)
{
	bool has_source =
		kind_shows_host(m->kind) || m->kind == KIND_CACHE || m->kind == KIND_SHARED;

	/* The path is a mount point already, which cannot be renamed and is no link. */
	if (m->alias || m->kind == KIND_PIN)
		return true;
	if (kind_restricts(m->kind))
		return m->kind == earlier->kind;
	if (!has_source || m->kind != earlier->kind || strcmp(m->source, earlier->source) != 0)
		die("two of the plan's mounts meet at %s here; take one out of its profile, or use "
		    "another target",
		    m->at);
	return true;
}

/* Such as /bin, where it is a link into a /usr that is granted. */
static bool is_part_of(const struct mount *m, const struct mount *above)
{
	return m->moved && (m->kind == KIND_RO || m->kind == KIND_RW) && above &&
	       m->kind == above->kind && strcmp(above->at, above->source) == 0;
}

static void order(struct box *box)
{
	json_t *index = json_object();
	size_t kept = 0;

	if (box->count)
		qsort(box->mounts, box->count, sizeof(*box->mounts), compare_mounts);
	for (size_t i = 0; i < box->count; i++) {
		struct mount m = box->mounts[i];

		if (member(index, m.at) ? is_covered_by(&m, &box->mounts[kept - 1])
					: is_part_of(&m, nearest_above(box, index, m.at)))
			continue;
		if (json_object_set_new_nocheck(index, m.at, json_integer((json_int_t)kept)) < 0)
			die("out of memory");
		box->mounts[kept++] = m;
	}
	box->count = kept;
}

static void note_if_writable(struct run *run, struct mount_entry entry)
{
	const char *named, *real;

	if (entry.kind != KIND_RW && entry.kind != KIND_STAGED)
		return;
	named = expand_path(run, entry.source ? entry.source : entry.at);
	real = follow_host_links(&run->links, named);
	set_add(run->links.writable, real ? real : named);
}

void box_resolve(struct run *run, json_t *view)
{
	struct box *box = &run->box;
	json_t *entry;

	*box = (struct box){ view, .covers = -1, .own = json_object(), .activated = json_array() };
	box->filter = memfd_create("filter", MFD_CLOEXEC);
	if (box->filter < 0)
		die("cannot make a memory file: %m; run `snugc doctor`");
	/* Links are judged against all of the writable grants, so those are known first. */
	FOR_EACH (entry, member(view, "mounts"))
		note_if_writable(run, mount_decode(entry));
	FOR_EACH (entry, member(view, "mounts"))
		add_entry(run, mount_decode(entry));
	guard_own_files(run, box);
	order(box);
}
