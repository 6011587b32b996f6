#ifndef SNUG_PLAN_SERVICES_H
#define SNUG_PLAN_SERVICES_H

#include "executor/lib/util/util.h"

/* The first of the plan's services that has this helper, or NULL. */
json_t *plan_service(const json_t *plan, const char *helper);

#endif
