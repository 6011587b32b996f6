/* This machine's own ceiling, which binds every run. */
#ifndef SNUG_CEILING_MACHINE_H
#define SNUG_CEILING_MACHINE_H

#include "executor/lib/util/util.h"

/*
 * NULL if this machine has no ceiling, or if `plan` is within it where `variables`,
 * which hold a target, are bound. Otherwise the cause and the cure, for the caller to free; they
 * follow a subject, as in die("the plan %s", refusal). Dies if the ceiling cannot be used.
 * The plan must be the user's own, or have a trusted signer.
 */
char *ceiling_refusal(json_t *plan, json_t *variables);
/* The same for one more entry of allow_hosts, in a plan that is within the ceiling. */
char *ceiling_host_refusal(const char *host);

/* serve.c. Runs as the helper `ceiling` of snugx. */
_Noreturn void ceiling_serve(void);

#endif
