/* The passes in order: load, check, resolve, lower. */
#ifndef SNUG_LOWER_COMPILE_H
#define SNUG_LOWER_COMPILE_H

#include "compiler/profile/compiler.h"

/* The plan, unsigned. After mistakes it reports them all and exits with EXIT_POLICY. */
json_t *compile(const struct request *request);
/* The same, leaving `c` to be looked at; NULL after mistakes. `c` starts as { .request = ... }. */
json_t *compile_with(struct compiler *c);

#endif
