/*
 * The plan's mount points in a kept layer. A link that a sandbox left at one would stop every later
 * launch, so it goes. Files and directories stay under their mounts, for the runs that follow.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/layers/layers.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* A file cannot be mounted on a directory, nor a directory on a file. */
static bool blocks_mount(mode_t mode, const char *on_host)
{
	struct stat host;

	if (!S_ISREG(mode) && !S_ISDIR(mode))
		return true;
	return lstat(on_host, &host) == 0 && !is_same_type(host.st_mode, mode);
}

/*
 * Removes what blocks `way`, which it cuts up. `lower` is the host's directory under `parent`.
 * Sets `left` to the mode of the entry at the end of the way, if one stays there.
 */
static bool clear_way(int parent, const char *lower, char *way, mode_t *left)
{
	const char *name = strsep(&way, "/");
	AUTO_FREE char *on_host = format("%s/%s", lower, name);
	AUTO_CLOSE int directory = -1;
	struct version version;

	if (!version_read(parent, name, &version))
		return false;
	if (blocks_mount(version.mode, on_host))
		return tree_remove(parent, name);
	if (!way)
		*left = version.mode;
	if (!S_ISDIR(version.mode))
		return true;
	if (fchmodat(parent, name, (version.mode & 0777) | S_IRWXU, AT_SYMLINK_NOFOLLOW) < 0)
		return false;
	if (!way)
		return true;
	directory = openat(parent, name, DIRECTORY_FLAGS);
	return directory >= 0 && clear_way(directory, on_host, way, left);
}

static bool is_restricted(const json_t *mount, mode_t mode)
{
	return (text_is(mount, "kind", "hide") && mode) ||
	       (text_is(mount, "kind", "protect") && S_ISREG(mode));
}

json_t *clear_mount_points(const struct service *service, const json_t *overlay, int layer)
{
	AUTO_FREE char *at = expand(service->variables, text(overlay, "at"));
	AUTO_FREE char *lower = expand(service->variables,
				       text(overlay, member(overlay, "source") ? "source" : "at"));
	AUTO_CLOSE int upper = openat(layer, "upper", DIRECTORY_FLAGS);
	json_auto_t *restricted = json_array();
	json_t *mount;

	FOR_EACH (mount, upper < 0 ? NULL : member(service->plan, "mounts")) {
		AUTO_FREE char *point = expand(service->variables, text(mount, "at"));
		const char *rest = path_is_plain(point) ? path_within(point, at) : NULL;
		AUTO_FREE char *way = rest && *rest ? format("%s", rest + 1) : NULL;
		mode_t left = 0;

		if (way && !clear_way(upper, lower, way, &left))
			return NULL;
		if (is_restricted(mount, left))
			append(restricted, json_string_nocheck(point));
	}
	return json_incref(restricted);
}

/* A directory that only the layer has can be renamed, and would take what it hides along. */
void pin_parents(struct service *service, const char *at, const json_t *paths)
{
	json_auto_t *pinned = json_object();
	json_t *item;

	FOR_EACH (item, paths) {
		const char *path = json_string_value(item);

		for (const char *end = path + strlen(at); (end = strchr(end + 1, '/'));) {
			AUTO_FREE char *parent = format("%.*s", (int)(end - path), path);

			if (!member(pinned, parent))
				service_restrict(service, "pin", parent);
			set_add(pinned, parent);
		}
	}
}
