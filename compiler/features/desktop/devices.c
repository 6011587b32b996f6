/* devices: nodes of the host's /dev, and for a graphics card the part of /sys that describes it. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "compiler/features/desktop/desktop.h"

#define DRI "/dev/dri"

static bool check_device(struct compiler *c, const struct setting *device)
{
	static const char *const own[] = { "/dev/pts", "/dev/ptmx", "/dev/shm", "/dev/fd" };
	const char *path = json_string_value(device->value), *rest = path_within(path, "/dev");

	if (!rest || !*rest) {
		diag_error(c, device->at, "a device is a node or a directory below /dev");
		diag_hint(c, "name each one, as in \"/dev/kvm\"; other paths go under ro or rw");
		return false;
	}
	for (size_t i = 0; i < ARRAY_LEN(own); i++)
		if (path_within(path, own[i])) {
			diag_error(c, device->at, "the sandbox has its own %s", own[i]);
			diag_hint(c, "take it out: the host's would expose other programs");
			return false;
		}
	return check_no_wildcard(c, device, path);
}

/* Drivers identify a card by the directory of its device; a virtual one, by that of its bus's. */
static void add_description(struct compiler *c, const struct setting *device, const char *node)
{
	struct stat status;
	AUTO_FREE char *real = NULL;

	if (stat(node, &status) < 0 || !S_ISCHR(status.st_mode))
		return;
	real = realpath(arena_format(&c->arena, "/sys/dev/char/%u:%u/device", major(status.st_rdev),
				     minor(status.st_rdev)),
			NULL);
	if (!real || !path_within(real, "/sys/devices"))
		return;
	if (strncmp(basename(real), "virtio", strlen("virtio")) == 0)
		*strrchr(real, '/') = '\0';
	grant_add(c, &(struct grant){ .kind = "ro",
				      .at = template_literal(c, real),
				      .from = device->from,
				      .where = device->at,
				      .optional = true });
}

static void describe_cards(struct compiler *c, const struct setting *device)
{
	const char *path = json_string_value(device->value);
	glob_t nodes;

	if (c->request.portable) {
		diag_warning(c, device->at,
			     "a portable plan cannot hold the part of /sys that describes a card");
		diag_hint(c, "Mesa needs it: compile without --portable, or grant ro = "
			     "[\"/sys/devices\"]");
	} else if (strcmp(path, DRI) != 0) {
		add_description(c, device, on_host(c, path));
	} else if (glob(DRI "/*", 0, NULL, &nodes) == 0) {
		for (size_t i = 0; i < nodes.gl_pathc; i++)
			add_description(c, device, nodes.gl_pathv[i]);
		globfree(&nodes);
	}
}

void lower_devices(struct compiler *c)
{
	FOR_SETTINGS (device, c, "devices") {
		const char *path = json_string_value(device->value);

		if (!check_device(c, device))
			continue;
		grant_add(c, &(struct grant){ .kind = "dev",
					      .at = path,
					      .from = device->from,
					      .where = device->at,
					      .optional = device->optional });
		if (path_within(path, DRI))
			describe_cards(c, device);
	}
}
