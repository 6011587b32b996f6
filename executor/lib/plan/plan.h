/* The format of a plan, as snugc and snugx both read it. */
#ifndef SNUG_PLAN_PLAN_H
#define SNUG_PLAN_PLAN_H

#include "executor/lib/util/util.h"

#define PLAN_FORMAT 1
#define PLAN_MAX_BYTES ((size_t)16 << 20)
#define PLAN_MAX_DEPTH 128
#define PLAN_MAX_MOUNTS 10000

#endif
