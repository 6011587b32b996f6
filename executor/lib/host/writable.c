/*
 * The list is the directory {state}/writable. An entry is a symbolic link to the path, named for
 * the path's hash. To add or find one is a single system call, so runs need no lock, and a long
 * list costs nothing.
 */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/writable.h"
#include "executor/lib/plan/variables.h"

const char *writable_list_directory(void)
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

	return format("%s/%.32s", writable_list_directory(), hash);
}

bool writable_list_has(const char *path)
{
	AUTO_FREE char *entry = writable_list_entry(path);
	struct stat status;

	if (lstat(entry, &status) == 0)
		return true;
	/* With such a state directory, writable_list_add has stopped every run. */
	if (errno != ENOENT && errno != ENOTDIR && errno != EACCES)
		die("cannot read the writable list in %s: %m; repair that",
		    writable_list_directory());
	return false;
}

void writable_list_add(const char *path)
{
	AUTO_FREE char *entry = writable_list_entry(path);

	if (writable_list_has(path))
		return;
	if (!make_directories(writable_list_directory()) ||
	    (symlink(path, entry) < 0 && errno != EEXIST))
		die("cannot record in %s that a sandbox may write %s: %m; make room there, or set "
		    "XDG_STATE_HOME",
		    writable_list_directory(), path);
}
