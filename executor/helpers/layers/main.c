/*
 * Gives this run the lasting upper layers of its overlays. Two overlays cannot share one, so a
 * layer that another run has is left out of the reply, and snugx makes a throw-away one instead.
 *
 * Earlier sandboxes wrote what lies in a layer. No file there is read, and no link is followed.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "executor/helpers/layers/layers.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct news {
	bool busy, renewed;
};

static bool try_lock(int fd, const char *path)
{
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return true;
	if (errno != EWOULDBLOCK)
		die("cannot lock %s: %m; set XDG_DATA_HOME to a local disk", path);
	return false;
}

/* snugx locks the upper layer for as long as a sandbox has it, even if its helper was killed. */
static bool is_mounted(int layer, const char *path)
{
	AUTO_CLOSE int upper = -1;

	/* This is the mode of the overlay's top, which the last sandbox may have changed. */
	if (fchmodat(layer, "upper", S_IRWXU, 0) < 0 && errno != ENOENT)
		die("cannot open %s/upper: %m; run `snugc gc --drop-caches .` in the project",
		    path);
	upper = openat(layer, "upper", DIRECTORY_FLAGS);
	return upper >= 0 && !try_lock(upper, path);
}

/* Returns the layer's directory, which holds the lock, or -1 if another run has it. */
static int lock_layer(const char *path, const char *at)
{
	int layer = make_directories(path) ? open(path, DIRECTORY_FLAGS) : -1;
	bool locked;

	if (layer < 0)
		die("cannot keep a cache in %s: %m; make room there, or set XDG_DATA_HOME", path);
	locked = try_lock(layer, path);
	if (locked)
		layer_reclaim(layer, at);
	if (!locked || is_mounted(layer, path))
		close_fd(&layer);
	return layer;
}

/* What an earlier project at the target's path has left must not steer this one. */
static bool is_inherited(int layer, const char *path, const char *target)
{
	AUTO_FREE char *identity = directory_identity(target);

	return faccessat(layer, "upper", F_OK, 0) == 0 &&
	       !(identity && workspace_belongs_to(path, identity));
}

static void take(struct service *service, const json_t *mount, struct news *news)
{
	const char *target = variable(service->variables, "target");
	AUTO_FREE char *at = expand(service->variables, text(mount, "at"));
	AUTO_FREE char *path = expand(service->variables, text(mount, "store"));
	json_auto_t *restricted = NULL;
	bool inherited;
	int layer;

	/* A portable plan's target may turn out to hold a cache. Its copy is still thrown away. */
	if (path_within(at, target))
		return;
	if (hidden_file_can_move(service, mount)) {
		warning("%s is not kept: with nesting or containers, the sandbox could move a "
			"hidden file in it to where the next run would read it",
			at);
		return;
	}
	layer = lock_layer(path, at);
	if (layer < 0) {
		news->busy = true;
		return;
	}
	layer_mark(layer, path, service->plan);
	inherited = is_inherited(layer, path, target);
	news->renewed |= inherited;
	/* The kernel refuses a "work" that an overlay with the option volatile has used. */
	if ((!inherited || tree_remove_all(layer, "upper")) && tree_remove_all(layer, "work"))
		restricted = clear_mount_points(service, mount, layer);
	if (!restricted)
		die("cannot prepare the cache in %s: %m; run `snugc gc --drop-caches .` in %s",
		    path, target);
	workspace_bind(path, target);
	if (json_array_size(restricted) > 0 && mount_points_can_move(service)) {
		warning("%s is not kept: with nesting or containers, the sandbox could move %s, which "
			"an earlier run wrote; to start afresh, run `snugc gc --drop-caches .`",
			at, json_string_value(json_array_get(restricted, 0)));
		close(layer);
		return;
	}
	pin_parents(service, at, restricted);
	service_give_store(service, text(mount, "at"), path);
}

/* Runs that start together take turns, so that the first gets all of its layers. */
static int await_turn(const json_t *variables)
{
	AUTO_FREE char *path = expand(variables, "{store}/layers");
	int fd = make_directories(path) ? open(path, DIRECTORY_FLAGS) : -1;

	if (fd < 0 || flock(fd, LOCK_EX) < 0)
		die("cannot keep a cache in %s: %m; make room there, or set XDG_DATA_HOME", path);
	return fd;
}

static void take_all(struct service *service)
{
	int turn = await_turn(service->variables);
	struct news news = { 0 };
	json_t *mount;

	FOR_EACH (mount, member(service->plan, "mounts"))
		if (text_is(mount, "kind", "overlay") && text(mount, "store"))
			take(service, mount, &news);
	close(turn);
	if (news.busy)
		warning("another run has this project's kept caches, so this one gets a throw-away "
			"copy of the host's");
	if (news.renewed)
		warning("the kept caches were those of an earlier project at this path, and start "
			"again from the host's");
}

static bool can_hold_layers(const char *store)
{
	struct statfs system;

	return statfs(store, &system) < 0 ||
	       (system.f_type != NFS_SUPER_MAGIC && system.f_type != OVERLAYFS_SUPER_MAGIC &&
		system.f_type != ECRYPTFS_SUPER_MAGIC);
}

int main(void)
{
	struct service service;

	service_open(&service);
	program_name = "snug";
	/* This waits for a `snugc gc` that is removing the layers. */
	store_claim(service.variables);
	if (can_hold_layers(variable(service.variables, "store")))
		take_all(&service);
	else
		warning("no cache is kept, as %s is on NFS, overlayfs or eCryptfs; set "
			"XDG_DATA_HOME to a local disk",
			variable(service.variables, "data"));
	confine(CONFINE_NOTHING);
	service_ready(&service);
	service_wait_for_end();
	_exit(0);
}
