/*
 * The helper `cgroup` holds a run to limits.memory and limits.cpus. It starts before the sandbox,
 * and makes these:
 *
 *   BASE              delegated to this user
 *   |- snugx          snugx and its helpers, if they were in BASE; else they stay where they are
 *   `- snug-cap-ID    has the limits
 *      `- sandbox     init, the engine and all that they start; it repeats the limits for runtimes
 *
 * With nesting, a sandbox can mount its own cgroup writable, and it owns those files. So the limits
 * that hold lie one level up, outside its cgroup namespace.
 */
#ifndef SNUG_HELPER_CGROUP_H
#define SNUG_HELPER_CGROUP_H

#include "executor/lib/host/cgroup.h"
#include "executor/lib/service/service.h"

/* 0 stands for no limit. */
struct limits {
	json_int_t memory, millicpus;
};

/*
 * scope.c. Has the user's systemd move snugx and this process into a new, delegated scope of that
 * name. Returns NULL, or why it has not.
 */
const char *scope_enter(const char *name);

/* base.c. Returns a delegated cgroup that holds no process, or dies. */
const char *base_take(const char *run);
/* Leaves it as it was found, once the cap has gone. */
void base_give_back(void);

/* cap.c. Returns the sandbox's cgroup, or dies. */
const char *cap_make(const char *base, const char *run, struct limits limits);
/* The event "totals". */
json_t *cap_totals(void);
void cap_remove(void);

/* others.c. Has init hide each cgroup of the host's that a grant would show. */
void hide_other_cgroups(struct service *service);

#endif
