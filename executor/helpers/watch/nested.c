/* `git status` obeys the config of a repository inside the project, once the index lists it. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/watch/watch.h"
#include "executor/lib/util/entries.h"

static json_t *entries_of(const char *path)
{
	AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);

	return directory_entries(directory);
}

void find_nested(const char *top, struct timespec since, json_t *found, json_t *closed)
{
	json_auto_t *entries = entries_of(top);
	struct stat status;
	const char *name;
	json_t *type;

	if (!entries && lstat(top, &status) == 0 && is_later(status.st_ctim, since))
		bytes_put(closed, top, json_true());
	if (json_object_get(entries, "HEAD") &&
	    (json_object_get(entries, "objects") || json_object_get(entries, "commondir")))
		bytes_put(found, top, json_true());
	json_object_foreach (entries, name, type) {
		bool is_git = strcmp(name, ".git") == 0;
		AUTO_FREE char *path = NULL;

		if (!is_git && json_integer_value(type) != DT_DIR)
			continue;
		path = format("%s/%s", top, name);
		if (is_git)
			bytes_put(found, path, json_true());
		else
			find_nested(path, since, found, closed);
	}
}
