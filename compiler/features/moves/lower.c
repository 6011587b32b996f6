/* A process in another mount namespace can rename a mount point. The helper `moved` notices. */
#include "compiler/features/moves/moves.h"
#include "executor/lib/util/json.h"

/* A move in a throw-away copy ends with the run, and the mount follows the file until then. */
static bool keeps_changes(const json_t *plan)
{
	json_t *mount;

	FOR_EACH (mount, member(plan, "mounts"))
		if (text_is(mount, "kind", "rw") || text_is(mount, "kind", "staged") ||
		    (text_is(mount, "kind", "overlay") && text(mount, "store")))
			return true;
	return false;
}

/* The helper finds the paths at launch, as those of snug's own files are not known before. */
void lower_moves(struct compiler *c)
{
	json_t *from = settings(c, "podman") ? askers(c, "podman") : NULL;

	if (syscalls_allowed(c, "nesting"))
		from = from_union(from, setting_with(c, "syscalls.allow", "nesting")->from);
	if (from && keeps_changes(c->plan))
		plan_add(c, "services", json_pack("{ss}", "helper", "moved"), from);
}
