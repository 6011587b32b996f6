/* The passes in order: load, check, resolve, lower. */
#ifndef SNUG_LOWER_COMPILE_H
#define SNUG_LOWER_COMPILE_H

#include "compiler/profile/compiler.h"

/* The plan, unsigned. After mistakes it reports them all and exits with EXIT_POLICY. */
json_t *compile(const struct request *request);
/* The same, leaving `c` to be looked at; NULL after mistakes. `c` starts as { .request = ... }. */
json_t *compile_with(struct compiler *c);
/*
 * Compiles those of `profiles` that are built in, with one more that has `lines`. It reads none of
 * the user's files and prints nothing. The plan is pinned to `variables`, or else portable; NULL
 * after a mistake.
 */
json_t *compile_built_ins(const json_t *profiles, const char *lines, json_t *variables,
			  bool unverified);

#endif
