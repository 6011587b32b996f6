#include "executor/lib/host/engineplaces.h"

const char *const engine_places[] = {
	"/bin",
	"/etc",
	"/lib",
	"/lib32",
	"/lib64",
	"/nix/store",
	"/opt/cni",
	"/run", /* the engine's home */
	"/sbin",
	"/usr/bin",
	"/usr/lib",
	"/usr/lib32",
	"/usr/lib64",
	"/usr/libexec",
	"/usr/local/bin",
	"/usr/local/lib",
	"/usr/local/lib/podman", /* for the links in it */
	"/usr/local/lib64",
	"/usr/local/libexec",
	"/usr/local/libexec/podman",
	"/usr/local/sbin",
	"/usr/local/share/containers",
	"/usr/sbin",
	"/usr/share/containers",
	"/var/cache/containers",
	"/var/lib/cni",
	"/var/lib/containers",
	"/var/run",
	NULL,
};

/* People keep projects and sockets in these parts of /run. The engine is user 0. */
static bool is_users(const char *path)
{
	return path_within(path, "/run/media") ||
	       (path_within(path, "/run/user") && !path_within("/run/user/0", path) &&
		!path_within(path, "/run/user/0"));
}

bool concerns_engine(const char *path)
{
	for (const char *const *place = engine_places; *place; place++)
		if (path_within(path, *place) || path_within(*place, path))
			return !is_users(path);
	return false;
}
