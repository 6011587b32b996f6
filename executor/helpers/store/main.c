/*
 * Tells `snugc gc` whose store this is, and that a run uses it. No plan names this helper: snugx
 * starts it for a plan that keeps anything in the target's store. It also gives the user a `cache`
 * that a container's user has taken over.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/enginestore.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/json.h"

static bool has_containers_running(const json_t *variables)
{
	AUTO_FREE char *path = expand(variables, "{store}/engine/lock");
	AUTO_CLOSE int lock = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	return store_is_locked(lock, STORE_MOUNTED);
}

/* Without containers, a sandbox could not use a `cache` that a container's user has taken over. */
static void reclaim_cache(const json_t *variables, const json_t *mount)
{
	AUTO_FREE char *path = expand(variables, text(mount, "store")), *above = NULL, *at = NULL;
	AUTO_CLOSE int parent = -1;
	struct stat top;

	if (lstat(path, &top) < 0 || top.st_uid == geteuid() || has_containers_running(variables))
		return;
	above = format("%.*s", (int)(basename(path) - path), path);
	parent = open(above, O_PATH | O_CLOEXEC);
	at = expand(variables, text(mount, "at"));
	reclaim(parent, basename(path), at);
}

int main(void)
{
	struct service service;
	json_t *mount;

	service_open(&service);
	store_claim(service.variables);
	FOR_EACH (mount, member(service.plan, "engine") ? NULL : member(service.plan, "mounts"))
		if (text_is(mount, "kind", "cache") && text(mount, "store"))
			reclaim_cache(service.variables, mount);
	confine(CONFINE_NOTHING);
	service_ready(&service);
	service_wait_for_end();
	_exit(0);
}
