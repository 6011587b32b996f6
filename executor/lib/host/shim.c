#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/shim.h"
#include "executor/lib/util/util.h"

bool is_shim(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char start[sizeof(SHIM_START)] = "";

	return fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 && strcmp(start, SHIM_START) == 0;
}

bool is_shims_directory(const char *directory)
{
	AUTO_FREE char *mark = format("%s/" SHIMS_MARK, directory);

	return access(mark, F_OK) == 0;
}
