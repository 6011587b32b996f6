#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/runs/memory.h"
#include "executor/lib/util/json.h"

#define LARGEST_FILE 4096

/* The number after `label` in a file of the cgroup. */
static json_int_t read_number(const json_t *run, const char *file, const char *label)
{
	const char *cgroup = text(member(run, "started"), "cgroup");
	AUTO_FREE char *path = cgroup ? format("%s/%s", cgroup, file) : NULL;
	AUTO_CLOSE int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	AUTO_FREE char *content = fd < 0 ? NULL : read_all(fd, LARGEST_FILE, &(size_t){ 0 });
	const char *found = content ? strstr(content, label) : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) : -1;
}

json_int_t memory_in_use(const json_t *run)
{
	return read_number(run, "memory.current", "");
}

json_int_t memory_kills(const json_t *run)
{
	return read_number(run, "memory.events", "\noom_kill ");
}
