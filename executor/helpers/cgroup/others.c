/*
 * A grant may have a mount of the host's cgroups below it, as a chroot does. Even read-only, that
 * is a way out of the cap: clone3 can start a process in any cgroup of the user's that it can open.
 */
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/cgroup/cgroup.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* The set of places where the host has cgroups mounted. */
static json_t *cgroup_mounts(void)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	json_t *points = json_object();

	if (!table)
		die("cannot read /proc/self/mounts: %m; mount /proc");
	for (const struct mntent *m; (m = getmntent(table));)
		if (strcmp(m->mnt_type, "cgroup2") == 0)
			bytes_put(points, m->mnt_dir, json_true());
	endmntent(table);
	return points;
}

/* Adds to `shown` each path at which the grant shows one of `points`, or a part of one. */
static void add_shown(json_t *shown, const json_t *variables, struct mount_entry grant,
		      json_t *points)
{
	AUTO_FREE char *at = expand(variables, grant.at);
	AUTO_FREE char *source = expand(variables, grant.source ? grant.source : grant.at);
	AUTO_FREE char *real = realpath(source, NULL);
	const char *point;
	json_t *unused;

	if (!real)
		return;
	json_object_foreach (points, point, unused) {
		const char *rest = path_within(real, point) ? "" : path_within(point, real);
		/* A grant with no source of its own stands where the host's links lead. */
		AUTO_FREE char *path = rest ? format("%s%s", grant.source ? at : real, rest) : NULL;

		if (path)
			bytes_put(shown, path, json_true());
	}
}

void hide_other_cgroups(struct service *service)
{
	json_auto_t *points = cgroup_mounts(), *shown = json_object();
	bool has_own = false;
	const char *path;
	json_t *entry;

	FOR_EACH (entry, member(service->plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);

		has_own |= mount.kind == KIND_CGROUP;
		if (kind_shows_host(mount.kind))
			add_shown(shown, service->variables, mount, points);
	}
	/* The sandbox's own cgroup lies on top of the host's there. */
	if (has_own)
		json_object_del(shown, CGROUPS);
	json_object_foreach (shown, path, entry)
		service_restrict(service, "hide", path);
}
