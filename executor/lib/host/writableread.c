/* snugx never reads the whole writable list, so this is linked apart from the rest. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "executor/lib/host/writable.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

json_t *writable_list_read(void)
{
	AUTO_CLOSE int fd = open(writable_list_directory(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	json_t *paths = json_array(), *type;
	const char *name;

	if (!entries && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
		die("cannot read the writable list in %s: %m; repair that",
		    writable_list_directory());
	json_object_foreach (entries, name, type) {
		char path[PATH_MAX];
		ssize_t length = readlinkat(fd, name, path, sizeof(path));

		if (length > 0)
			append(paths, json_stringn_nocheck(path, (size_t)length));
	}
	return paths;
}
