/*
 * The engine's view is made of the sandbox's mounts, and the engine has capabilities that the
 * sandbox lacks. This is worked out at launch, as it depends on the target, the host's links and
 * the writable list.
 */
#include <dirent.h>

#include "executor/engine/cover.h"
#include "executor/lib/host/engineplaces.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/writable.h"
#include "executor/lib/util/entries.h"

/* The mounts are sorted, so the last one at or above a path shows it. */
static bool comes_from_sandbox(const struct box *box, const char *path)
{
	for (size_t i = box->count; i-- > 0;) {
		const struct mount *m = &box->mounts[i];

		if (path_within(path, m->at) && !kind_restricts(m->kind))
			return m->kind == KIND_SHARED;
	}
	return false;
}

static void add_path(const struct box *box, json_t *paths, const char *path)
{
	if (comes_from_sandbox(box, path))
		append(paths, json_string_nocheck(path));
}

static bool can_be_changed(const struct run *run, struct mount_entry entry, const json_t *writable)
{
	AUTO_FREE char *source = NULL;

	if (entry.kind != KIND_RO && entry.kind != KIND_DEV)
		return kind_shows_host(entry.kind) || entry.kind == KIND_TMPFS ||
		       entry.kind == KIND_CACHE;
	source = expand(run->variables, entry.source ? entry.source : entry.at);
	return path_passes_through(writable, source);
}

static void add_mount(const struct run *run, json_t *paths, struct mount_entry entry)
{
	AUTO_FREE char *at = expand(run->variables, entry.at);
	bool follows_links = kind_shows_host(entry.kind) && !entry.source;
	AUTO_FREE char *real = follows_links ? follow_host_links(&run->links, at) : NULL;

	add_path(&run->box, paths, real ? real : at);
}

/* A read-only grant may hold a path that a sandbox was given, and show it under another name. */
static void add_listed_within(const struct run *run, json_t *paths, struct mount_entry entry,
			      const json_t *listed)
{
	AUTO_FREE char *at = expand(run->variables, entry.at);
	AUTO_FREE char *named = expand(run->variables, entry.source ? entry.source : entry.at);
	AUTO_FREE char *source = realpath(named, NULL);
	json_t *path;

	FOR_EACH (path, listed) {
		const char *rest = source ? path_within(json_string_value(path), source) : NULL;
		AUTO_FREE char *shown =
			rest ? format("%s%s", entry.source ? at : source, rest) : NULL;

		if (shown && concerns_engine(shown))
			add_path(&run->box, paths, shown);
	}
}

/*
 * A new array: the links in `place` that lead through one of `writable`. People and profiles make
 * links in /usr/local and /etc; the other places are the package manager's, and are long.
 */
static json_t *links_into(const json_t *writable, const char *place)
{
	bool is_local = path_within(place, "/usr/local") || strcmp(place, "/etc") == 0;
	AUTO_FREE char *real = is_local ? realpath(place, NULL) : NULL;
	AUTO_CLOSE int fd = real ? open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	json_auto_t *entries = directory_entries(fd);
	json_t *links = json_array(), *type;
	const char *name;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *path = format("%s/%s", real, name);

		if (json_integer_value(type) == DT_LNK && path_passes_through(writable, path))
			append(links, json_string_nocheck(path));
	}
	return links;
}

/* A read-only grant such as /usr may hold a path that this or another sandbox can write. */
static void add_hosts_own(const struct box *box, json_t *paths, const json_t *writable)
{
	json_t *path;

	FOR_EACH (path, writable)
		add_path(box, paths, json_string_value(path));
	for (const char *const *place = engine_places; *place; place++) {
		json_auto_t *links =
			comes_from_sandbox(box, *place) ? links_into(writable, *place) : NULL;

		if (path_passes_through(writable, *place))
			add_path(box, paths, *place);
		FOR_EACH (path, links)
			add_path(box, paths, json_string_value(path));
	}
}

json_t *sandboxs_paths(const struct run *run, json_t *writable)
{
	json_auto_t *listed = writable_list_read();
	json_t *paths = json_array(), *entry;

	FOR_EACH (entry, member(run->plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);

		if (can_be_changed(run, mount, writable))
			add_mount(run, paths, mount);
		else if (mount.kind == KIND_RO)
			add_listed_within(run, paths, mount, listed);
	}
	add_hosts_own(&run->box, paths, writable);
	return paths;
}

_Noreturn static void refuse(const char *path)
{
	die("the container engine runs what is in %s, which a sandbox can change; take away the "
	    "grant or the link that allows it, or leave containers out",
	    path);
}

/* Returns false if nothing is there. A link is covered, and not followed. */
static bool cover(struct box *box, const char *path)
{
	struct mount hide = { .kind = KIND_HIDE, .at = path };
	AUTO_CLOSE int null = open_without_links(box->root, "/dev/null", 0);
	int point = open_without_links(box->root, path, O_NOFOLLOW);

	if (point < 0 && (errno == ENOENT || errno == ENOTDIR))
		return false;
	if (point < 0 || path_within("/usr/bin", path) || path_within("/etc/containers", path))
		refuse(path);
	if (!is_directory(point)) {
		attach(clone_tree(null, READ_ONLY, path), point, path);
		return true;
	}
	close(point);
	mount_restriction(box, &hide);
	seal(box, &hide);
	return true;
}

static void cover_and_warn(struct box *box, json_t *covered, const char *path)
{
	if (!member(covered, path) && cover(box, path))
		warning("the container engine does not see %s: it runs what is there, and a sandbox "
			"can change it",
			path);
	set_add(covered, path);
}

void cover_sandboxs_paths(struct box *box, const json_t *paths)
{
	json_auto_t *covered = json_object(), *seen = json_array();
	json_t *path;

	FOR_EACH (path, paths)
		if (concerns_engine(json_string_value(path)))
			cover_and_warn(box, covered, json_string_value(path));
		else
			append(seen, json_incref(path));
	for (const char *const *place = engine_places; *place; place++) {
		json_auto_t *links = links_into(seen, *place);

		if (path_passes_through(seen, *place))
			refuse(*place);
		FOR_EACH (path, links)
			cover_and_warn(box, covered, json_string_value(path));
	}
	/* A profile writes this for the sandbox's programs, and may name a library of the project.
	 */
	cover(box, "/etc/ld.so.preload");
}
