/* `limits.memory` and `limits.cpus` become the settings of the helper `cgroup`. */
#include "compiler/features/caps/caps.h"
#include "executor/lib/host/cgroup.h"
#include "executor/lib/util/json.h"

const struct setting *cap_setting(struct compiler *c)
{
	const struct setting *memory = settings(c, "limits.memory");

	return memory ? memory : settings(c, "limits.cpus");
}

/* Even a read-only directory of another cgroup is a way out: clone3 can start a process in it. */
static bool check_no_other_cgroup(struct compiler *c, const struct setting *cap)
{
	FOR_SETTINGS (s, c, "ro") {
		if (!path_within(text(s->value, "at"), CGROUPS) &&
		    !(text(s->value, "source") && path_within(text(s->value, "source"), CGROUPS)))
			continue;
		diag_error(c, s->at, "with %s, a sandbox can see no cgroup but its own",
			   cap->key->name);
		diag_hint(c, "leave out one of the two");
		diag_note(c, cap->at, "the limit is set here");
		return false;
	}
	return true;
}

/* Runtimes read their limits there. Under a grant of /sys, this covers the host's cgroups. */
static void show_own_cgroup(struct compiler *c, const struct setting *cap, json_t *from)
{
	if (!grant_is(grant_showing(c, CGROUPS), "hide"))
		grant_add(c, &(struct grant){ "cgroup", CGROUPS, .from = from, .where = cap->at });
}

void lower_caps(struct compiler *c)
{
	const struct setting *memory = settings(c, "limits.memory");
	const struct setting *cpus = settings(c, "limits.cpus");
	const struct setting *cap = cap_setting(c);
	json_t *from;

	if (!cap || !check_no_other_cgroup(c, cap))
		return;
	from = from_union(memory ? memory->from : NULL, cpus ? cpus->from : NULL);
	show_own_cgroup(c, cap, from);
	plan_add(c, "services",
		 json_pack("{ss ss s{sO* sO*}}", "helper", "cgroup", "when", "first", "config",
			   "memory", memory ? memory->value : NULL, "millicpus",
			   cpus ? cpus->value : NULL),
		 from);
}
