/*
 * Removes the throw-away layers that runs kept on disk and use no more. Each is a directory in
 * {data}/scratch, on which its run holds a lock. snugx starts this wherever it finds one.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/entries.h"

/*
 * Empties `directory`, whose own directories are moved up into `top` for a later pass. So a tree
 * of any depth takes two descriptors, and no path. A sandbox may have left any mode on them.
 */
static bool flatten(int top, const char *directory)
{
	static unsigned long moved;
	AUTO_CLOSE int fd = openat(top, directory, DIRECTORY_FLAGS);
	json_t *entries = directory_entries(fd), *type;
	bool done = entries != NULL;
	const char *name;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *place = NULL;

		if (json_integer_value(type) != DT_DIR) {
			done &= unlinkat(fd, name, 0) == 0;
			continue;
		}
		place = format("%d.%lu", getpid(), moved++);
		done &= fchmodat(fd, name, 0700, 0) == 0 && renameat(fd, name, top, place) == 0;
	}
	json_decref(entries);
	return done;
}

/* `top` holds directories alone, which were made by snugx or moved there by flatten. */
static bool empty(int top)
{
	for (;;) {
		json_t *entries = directory_entries(top), *type;
		bool done = entries != NULL, is_empty = json_object_size(entries) == 0;
		const char *name;

		json_object_foreach (entries, name, type)
			done &= json_integer_value(type) == DT_DIR &&
				fchmodat(top, name, 0700, 0) == 0 && flatten(top, name) &&
				unlinkat(top, name, AT_REMOVEDIR) == 0;
		json_decref(entries);
		if (!done || is_empty)
			return done;
	}
}

/* A run makes and locks its directory under a shared lock on `scratch`. */
static json_t *list_layers(int scratch)
{
	json_t *names = flock(scratch, LOCK_EX) == 0 ? directory_entries(scratch) : NULL;

	flock(scratch, LOCK_UN);
	return names;
}

static void sweep(const char *path)
{
	AUTO_CLOSE int scratch = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_t *names = list_layers(scratch), *type;
	const char *name;

	json_object_foreach (names, name, type) {
		AUTO_CLOSE int layer = openat(scratch, name, DIRECTORY_FLAGS);

		if (layer < 0 || flock(layer, LOCK_EX | LOCK_NB) < 0)
			continue;
		if ((!empty(layer) || unlinkat(scratch, name, AT_REMOVEDIR) < 0) && errno != ENOENT)
			warning("cannot remove the throw-away changes in %s/%s: %m; remove them "
				"yourself",
				path, name);
	}
	json_decref(names);
}

int main(void)
{
	AUTO_FREE char *path = NULL;
	struct service service;

	service_open(&service);
	path = expand(service.variables, SCRATCH_STORE);
	confine_forget_environment();
	service_ready(&service);
	sweep(path);
	_exit(0);
}
