/* Coding agents. */
#ifndef SNUG_FEATURE_AGENTS_H
#define SNUG_FEATURE_AGENTS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key agents_keys[];
lowering_step lower_agents;
describer describe_agents;

/* program.c. Grants the host's `name` and what it needs to start, and puts it on PATH. */
void grant_program(struct compiler *c, const char *name, const char *package,
		   const struct setting *asked);

#endif
