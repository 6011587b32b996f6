/* The project's directory. */
#ifndef SNUG_HOST_TARGET_H
#define SNUG_HOST_TARGET_H

#include "compiler/profile/compiler.h"

/* Binds the target in c->variables, unless it is refused, and finds its set-up. */
void target_bind(struct compiler *c);
/* Has no host program taken from `directory`, if that could be a target. */
void distrust_if_project(const char *directory);
/* Why a path without links can be no target, or NULL. */
const char *why_forbidden(const char *home, const char *target);
/* The plan's "forbidden". */
json_t *forbidden_targets(void);

#endif
