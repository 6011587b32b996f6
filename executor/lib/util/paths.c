#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/util/util.h"

const char *path_within(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") == 0 && path[1] ? 0 : strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

bool path_is_plain(const char *path)
{
	AUTO_FREE char *closed = format("%s/", path);

	return !strstr(closed, "//") && !strstr(closed, "/./") && !strstr(closed, "/../");
}

/* An upgrade may have removed this program's file, so only its directory is used. */
char *installed_path(const char *relative)
{
	char program[PATH_MAX] = "";

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		die("cannot find snug's own programs: /proc/self/exe: %m; mount /proc");
	*strrchr(program, '/') = '\0';
	return format("%s/../%s", program, relative);
}
