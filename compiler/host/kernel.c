#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compiler/host/kernel.h"
#include "executor/lib/util/util.h"

#define MAX_VALUE_BYTES 4096

char *setting_path(const char *name)
{
	char *path = format("/proc/sys/%s", name);

	for (char *dot; (dot = strchr(path, '.'));)
		*dot = '/';
	return path;
}

char *setting_value(const char *name)
{
	AUTO_FREE char *path = setting_path(name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length;
	char *text = fd < 0 ? NULL : read_all(fd, MAX_VALUE_BYTES, &length);

	if (!text)
		return format("%s", "");
	text[strcspn(text, "\n")] = '\0';
	return text;
}

bool setting_is(const char *name, const char *value)
{
	AUTO_FREE char *found = setting_value(name);

	return strcmp(found, value) == 0;
}

bool apparmor_restricts_namespaces(void)
{
	return setting_is("kernel.apparmor_restrict_unprivileged_userns", "1");
}

/* This is the least that a profiler asks for: its own time, outside the kernel. */
int perf_error(void)
{
	struct perf_event_attr counter = { .type = PERF_TYPE_SOFTWARE,
					   .size = sizeof(counter),
					   .config = PERF_COUNT_SW_TASK_CLOCK,
					   .exclude_kernel = 1,
					   .exclude_hv = 1 };
	AUTO_CLOSE int fd =
		(int)syscall(SYS_perf_event_open, &counter, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? errno : 0;
}
