/* What @podman-socket needs of the host. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"

#define INSTALL_PODMAN "install the package podman here, where snug runs"

/* Toolboxes put a link or a script in podman's place that runs the host's. */
static const char *find_shim(const char *program)
{
	static const char *const shims[] = { "distrobox-host-exec", "flatpak-spawn", "host-spawn" };
	AUTO_CLOSE int fd = open(program, O_RDONLY | O_CLOEXEC);
	char start[8192] = "";
	bool is_script = read(fd, start, sizeof(start) - 1) > 2 && strncmp(start, "#!", 2) == 0;

	for (size_t i = 0; i < ARRAY_LEN(shims); i++)
		if (strcmp(basename(program), shims[i]) == 0 ||
		    (is_script && strstr(start, shims[i])))
			return shims[i];
	return NULL;
}

static bool can_serve(const char *podman)
{
	const char *const argv[] = { podman, "system", "service", "--help", NULL };
	struct host_result result;

	/* Any of these would turn a whole podman into a client. */
	unsetenv("CONTAINER_HOST");
	unsetenv("CONTAINER_CONNECTION");
	setenv("CONTAINERS_CONF", "/dev/null", 1);
	result = host_program_run(argv, NULL);
	return result.status == 0 && strstr(result.output, "--time");
}

struct finding check_podman(void)
{
	const char *podman = host_program_find("podman");
	const char *real = podman ? realpath(podman, NULL) : NULL;
	const char *shim = real ? find_shim(real) : NULL;

	if (!real)
		return (struct finding){
			host_program_find("podman-remote")
				? "there is only podman-remote, which runs no container"
				: "podman is not on PATH",
			INSTALL_PODMAN
		};
	if (shim)
		return (struct finding){
			format("%s is a shim that runs the host's podman through %s", podman, shim),
			INSTALL_PODMAN ", and remove the shim"
		};
	if (!can_serve(podman))
		return (struct finding){ format("%s is remote-only: it has no `system service`",
						podman),
					 INSTALL_PODMAN };
	if (!path_within(real, "/usr") && !path_within(real, "/bin"))
		return (struct finding){
			format("%s lies outside /usr, where the engine looks for it", real),
			INSTALL_PODMAN
		};
	return (struct finding){ podman, NULL };
}

/* podman also looks in directories of its own. */
static bool podman_finds(const char *name)
{
	static const char *const directories[] = { "/usr/libexec/podman", "/usr/lib/podman",
						   "/usr/local/libexec/podman",
						   "/usr/local/lib/podman" };

	for (size_t i = 0; i < ARRAY_LEN(directories); i++)
		if (host_program_find(format("%s/%s", directories[i], name)))
			return true;
	return host_program_find(name);
}

struct finding check_podman_helpers(void)
{
	static const char *const helpers[] = { "conmon", "catatonit" };

	if (!host_program_find("crun"))
		return (struct finding){
			host_program_find("runc")
				? "there is runc but no crun, and runc needs cgroups"
				: "crun is not on PATH",
			"install the package crun"
		};
	for (size_t i = 0; i < ARRAY_LEN(helpers); i++)
		if (!podman_finds(helpers[i]))
			return (struct finding){ format("podman's helper %s is missing",
							helpers[i]),
						 format("install the package %s", helpers[i]) };
	return (struct finding){ "crun, conmon and catatonit", NULL };
}

struct finding check_subordinate_ids(void)
{
	struct id_range own, subordinate;
	char *problem, *cure, *map;

	if (getuid() == 0 && access("/proc/sys/kernel/core_pattern", W_OK) == 0)
		return (struct finding){ "root gets no container engine",
					 "run snug as an ordinary user" };
	problem = subids_enter();
	if (problem) {
		cure = strrchr(problem, ';');
		return (struct finding){ cure ? strndup(problem, (size_t)(cure - problem))
					      : problem,
					 cure ? cure + 2 : "run `snugc fix subuid`" };
	}
	map = id_map_text(USER_IDS);
	if (!id_map_next(&map, &own) || !id_map_next(&map, &subordinate))
		return (struct finding){ "newuidmap mapped nothing",
					 "install the package uidmap again" };
	return (struct finding){ format("%" PRIu64 " of them", subordinate.count), NULL };
}
