/* A new host for the sandboxes that already run. */
#ifndef SNUG_RUNS_WIDEN_H
#define SNUG_RUNS_WIDEN_H

#include "compiler/profile/compiler.h"

/* Whether `snug`, having compiled `plan`, starts it with --accept-grants. */
bool may_accept_grants(struct compiler *c, const json_t *plan);
/*
 * Gives `host` to those runs that would have the set-up c->project if they started again, and says
 * what became of each. `setup` is the plan that it now compiles to. Returns whether any gained it.
 */
bool widen_runs(struct compiler *c, const json_t *setup, const char *host);

#endif
