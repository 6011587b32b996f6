/*
 * The list is the directory {state}/writable. An entry is a symbolic link to the path, named for
 * the path's hash. To add or find one is a single system call, so runs need no lock, and a long
 * list costs nothing.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/writable.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static const char *list_directory(void)
{
	static char *directory;

	if (!directory) {
		json_auto_t *variables = user_variables();

		directory = expand(variables, "{state}/writable");
	}
	return directory;
}

char *writable_list_entry(const char *path)
{
	AUTO_FREE char *hash = sha256_hex(path);

	return format("%s/%.32s", list_directory(), hash);
}

bool writable_list_has(const char *path)
{
	AUTO_FREE char *entry = writable_list_entry(path);
	struct stat status;

	if (lstat(entry, &status) == 0)
		return true;
	/* With such a state directory, writable_list_add has stopped every run. */
	if (errno != ENOENT && errno != ENOTDIR && errno != EACCES)
		die("cannot read the writable list in %s: %m; repair that", list_directory());
	return false;
}

json_t *writable_list_read(void)
{
	AUTO_CLOSE int fd = open(list_directory(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	json_t *paths = json_array(), *type;
	const char *name;

	if (!entries && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
		die("cannot read the writable list in %s: %m; repair that", list_directory());
	json_object_foreach (entries, name, type) {
		char path[PATH_MAX];
		ssize_t length = readlinkat(fd, name, path, sizeof(path));

		if (length > 0)
			append(paths, json_stringn_nocheck(path, (size_t)length));
	}
	return paths;
}

void writable_list_add(const char *path)
{
	AUTO_FREE char *entry = writable_list_entry(path);

	if (writable_list_has(path))
		return;
	if (!make_directories(list_directory()) || (symlink(path, entry) < 0 && errno != EEXIST))
		die("cannot record in %s that a sandbox may write %s: %m; make room there, or set "
		    "XDG_STATE_HOME",
		    list_directory(), path);
}
