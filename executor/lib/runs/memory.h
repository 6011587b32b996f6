/* What a running sandbox's cgroup tells. `run` is one of runs_list. Each is -1 if it has none. */
#ifndef SNUG_RUNS_MEMORY_H
#define SNUG_RUNS_MEMORY_H

#include "executor/lib/util/util.h"

json_int_t memory_in_use(const json_t *run);
/* How many processes the kernel has killed for want of it. */
json_int_t memory_kills(const json_t *run);

#endif
