/*
 * snugx follows the system's links, so a mount may act on another path than the one that it names.
 * A plan does not say where. The rules in mounts.c allow for a link on any host, and they are also
 * applied to the plans as this host's links would move them.
 */
#include <string.h>

#include "compiler/report/diff/diff.h"
#include "executor/lib/host/links.h"

bool may_be_link(const json_t *variables, const char *path)
{
	return !path_within(path, variable(variables, "home")) &&
	       !path_within(path, variable(variables, "target"));
}

/* A template spells a brace twice. */
static json_t *template_of(const char *path)
{
	AUTO_FREE char *template = allocate(strlen(path) + 1, 2);

	for (char *end = template; *path; path++) {
		*end++ = *path;
		if (*path == '{')
			*end++ = '{';
	}
	return json_string_nocheck(template);
}

static json_t *followed_entry(json_t *entry, const json_t *variables)
{
	struct link_rule rule = { variable(variables, "home"), NULL, NULL };
	struct mount_entry mount = mount_decode(entry);
	bool follows = kind_shows_host(mount.kind) ||
		       (!mount.source && (kind_restricts(mount.kind) || mount.kind == KIND_SHARED));
	AUTO_FREE char *named = NULL;
	AUTO_FREE char *real = NULL;
	json_t *moved;

	if (!follows)
		return json_incref(entry);
	named = expand(variables, mount.source ? mount.source : mount.at);
	real = may_be_link(variables, named) ? follow_host_links(&rule, named) : NULL;
	if (!real || strcmp(real, named) == 0)
		return json_incref(entry);
	moved = json_copy(entry);
	json_object_set_new(moved, mount.source ? "source" : "at", template_of(real));
	return moved;
}

json_t *view_on_this_host(const json_t *view, const json_t *variables)
{
	json_t *mounts = json_array(), *entry;
	size_t i;

	json_array_foreach (json_object_get(view, "mounts"), i, entry)
		json_array_append_new(mounts, followed_entry(entry, variables));
	return json_pack("{so sO*}", "mounts", mounts, "private", json_object_get(view, "private"));
}
