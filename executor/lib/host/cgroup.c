#include <fcntl.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/cgroup.h"

static int open_file(const char *cgroup, const char *file, int flags)
{
	AUTO_FREE char *path = format("%s/%s", cgroup, file);

	return open(path, flags | O_CLOEXEC);
}

char *cgroup_read(const char *cgroup, const char *file)
{
	AUTO_CLOSE int fd = open_file(cgroup, file, O_RDONLY);

	return fd < 0 ? NULL : read_all(fd, SIZE_MAX, &(size_t){ 0 });
}

json_int_t cgroup_number(const char *cgroup, const char *file, const char *label)
{
	AUTO_FREE char *content = cgroup_read(cgroup, file);
	const char *found = content ? strstr(content, label) : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) : -1;
}

bool cgroup_write(const char *cgroup, const char *file, const char *value)
{
	AUTO_CLOSE int fd = open_file(cgroup, file, O_WRONLY);

	return fd >= 0 && write_all(fd, value, strlen(value));
}

/* The line of version 2 is 0::PATH. A path outside this process's cgroup namespace has "..". */
char *cgroup_own(void)
{
	AUTO_FREE char *lines = cgroup_read("/proc/self", "cgroup");

	if (access(CGROUPS "/cgroup.controllers", F_OK) < 0)
		return NULL;
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (strncmp(line, "0::/", 4) == 0 && !strstr(line, "/.."))
			return format(CGROUPS "%s", line[4] ? line + 3 : "");
	return NULL;
}

char *cgroup_above(const char *cgroup)
{
	const char *slash = strrchr(cgroup, '/');

	return format("%.*s", slash ? (int)(slash - cgroup) : 0, cgroup);
}

/* systemd keeps each slice for itself, whoever owns its files. */
bool cgroup_is_delegated(const char *cgroup)
{
	AUTO_CLOSE int processes = open_file(cgroup, "cgroup.procs", O_WRONLY);

	return processes >= 0 && access(cgroup, W_OK) == 0 && fnmatch("*.slice", cgroup, 0) != 0;
}
