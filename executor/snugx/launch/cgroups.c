/* A runtime sizes its heap and its threads by its cgroup, which only the launch knows. */
#include <stdint.h>

#include "executor/snugx/snugx.h"

#define CGROUPS "/sys/fs/cgroup"

/* Version 2 has one tree, with no name. Version 1 has a tree for each set of controllers. */
static const char *tree_of(const char *controllers, bool is_version_2)
{
	if (is_version_2)
		return *controllers ? NULL : CGROUPS;
	if (strncmp(controllers, "cpu", 3) == 0 || strcmp(controllers, "memory") == 0)
		return format(CGROUPS "/%s", controllers);
	return NULL;
}

json_t *own_cgroups(const struct run *run)
{
	AUTO_CLOSE int fd = open("/proc/self/cgroup", O_RDONLY | O_CLOEXEC);
	bool is_version_2 = access(CGROUPS "/cgroup.controllers", F_OK) == 0;
	char *lines = read_all(fd, SIZE_MAX, &(size_t){ 0 });
	json_t *cgroups = json_object();

	if (variable(run->variables, "cgroup"))
		return json_pack("{ss}", CGROUPS, variable(run->variables, "cgroup"));
	if (!lines && access("/proc/self/cgroup", F_OK) == 0)
		die("cannot read /proc/self/cgroup; run `snugc doctor`");
	/* A line is NUMBER:CONTROLLERS:PATH. A path outside the caller's namespace has "..". */
	for (char *rest; (rest = strsep(&lines, "\n")) && strsep(&rest, ":") && rest;) {
		const char *tree = tree_of(strsep(&rest, ":"), is_version_2);

		if (tree && rest && !strstr(rest, "/.."))
			json_object_set_new(cgroups, tree, json_sprintf("%s%s", tree, rest));
	}
	return cgroups;
}
