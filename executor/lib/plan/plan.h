/* The format of a plan. snugc's reports and snugx accept the same plans, because both ask here. */
#ifndef SNUG_PLAN_PLAN_H
#define SNUG_PLAN_PLAN_H

#include "executor/lib/util/util.h"

/* Each format has only added to the one before, so one reader serves them all. */
#define PLAN_FORMAT 2
#define PLAN_MAX_BYTES ((size_t)16 << 20)
#define PLAN_MAX_DEPTH 128
#define PLAN_MAX_MOUNTS ((size_t)10000)
#define PLAN_TOO_MANY_MOUNTS "is past the limit of 10,000 mounts; grant a common parent instead"
/* A plan that says the most that any other may allow on this machine. */
#define SYSTEMS_CEILING "/etc/snug/ceiling.json"

/* read.c. Reads a plan in which plan_fault finds none, or dies. `name` is for the message. */
json_t *plan_read(int fd, const char *name);

/* check.c. What is wrong with `plan` and its cure ("is damaged: ..."), to be freed; or NULL. */
char *plan_fault(json_t *plan);

#endif
