/*
 * What a capped run's cgroup tells. `cgroup` is the sandbox's, which the run's variable of that
 * name holds, or NULL. Each result is -1 where there is none, or where it has gone.
 */
#ifndef SNUG_RUNS_MEMORY_H
#define SNUG_RUNS_MEMORY_H

#include "executor/lib/util/util.h"

/* `run` is one of runs_list. */
json_int_t memory_in_use(const json_t *run);
/* How many processes the kernel has killed because the cap was reached. */
json_int_t memory_kills(const char *cgroup);
/* The same from the run's record, once the cgroup has gone. It waits for the run to end. */
json_int_t memory_kills_at_end(int record);

#endif
