#include "executor/lib/findings/run_name.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In /proc/PID/stat; see proc(5). */
enum { STATE_FIELD = 3, START_FIELD = 22, MAX_BYTES = 4096 };

static char *read_small(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length;

	return fd < 0 ? NULL : read_all(fd, MAX_BYTES, &length);
}

/* NULL if there is no such process, or it is a zombie. */
static char *name_of(long pid)
{
	AUTO_FREE char *path = format("/proc/%ld/stat", pid), *status = read_small(path);
	AUTO_FREE char *boot = read_small("/proc/sys/kernel/random/boot_id");
	const char *field = status ? strrchr(status, ')') : NULL;

	if (!boot)
		die("cannot read /proc/sys/kernel/random/boot_id: %m; mount /proc");
	if (!field || strncmp(field, ") Z", 3) == 0)
		return NULL;
	for (int number = STATE_FIELD; field && number <= START_FIELD; number++)
		field = strchr(field + 1, ' ');
	if (!field)
		return NULL;
	return format("%ld-%llu-%.*s", pid, strtoull(field, NULL, 10), (int)strcspn(boot, "\n"),
		      boot);
}

char *run_name(pid_t init)
{
	char *name = name_of(init);

	/* Whatever made the launch fail has said so. */
	if (!name)
		_exit(0);
	return name;
}

bool run_is_alive(const char *name)
{
	AUTO_FREE char *present = name_of(strtol(name, NULL, 10));

	return present && strcmp(present, name) == 0;
}
