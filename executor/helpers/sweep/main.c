/*
 * Removes the throw-away layers that runs kept on disk and use no more. Each is a directory in
 * {data}/scratch, on which its run holds a lock. snugx starts this wherever it finds one.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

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
		if (!tree_remove_all(scratch, name))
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
	/* For a container's files: these find newuidmap, and the writable list that judges it. */
	confine_keep_variable("PATH");
	confine_keep_variable("HOME");
	confine_keep_variable("XDG_STATE_HOME");
	confine_forget_environment();
	service_ready(&service);
	sweep(path);
	_exit(0);
}
