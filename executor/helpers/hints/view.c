/* The sandbox's view, as its command has left it. */
#include <stdint.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

int view_open(const struct aftermath *a, const char *path, struct stat *status)
{
	int fd = open_without_links(a->remains[REMAINS_ROOT], path, 0);

	if (fd >= 0 && fstat(fd, status) < 0)
		close_fd(&fd);
	return fd;
}

static char *device_name(const struct stat *status)
{
	return format("%jx", (uintmax_t)status->st_dev);
}

bool is_in_memory(const struct aftermath *a, const struct stat *status)
{
	AUTO_FREE char *device = device_name(status);

	return member(a->own_devices, device);
}

static void note_device(struct aftermath *a, const char *at)
{
	struct stat status;
	AUTO_CLOSE int fd = view_open(a, at, &status);
	AUTO_FREE char *device = fd < 0 ? NULL : device_name(&status);

	if (device)
		set_add(a->own_devices, device);
}

void view_read(struct aftermath *a)
{
	json_t *entry;

	a->mounts = json_object();
	a->own_devices = json_object();
	FOR_EACH (entry, member(a->service.plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);
		AUTO_FREE char *at = expand(a->service.variables, mount.at);

		if (!kind_restricts(mount.kind))
			bytes_put(a->mounts, at, json_incref(entry));
		if (mount.kind == KIND_TMPFS)
			note_device(a, at);
	}
}

char *shown_path(const struct aftermath *a, const char *path)
{
	const char *rest = path_within(path, variable(a->service.variables, "home"));

	return format("%s%s", rest ? "~" : "", rest ? rest : path);
}
