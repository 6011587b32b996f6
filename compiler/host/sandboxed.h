/* Whether this process itself runs in one of snug's sandboxes. */
#ifndef SNUG_HOST_SANDBOXED_H
#define SNUG_HOST_SANDBOXED_H

#include <stdbool.h>

/* Only files decide that. A variable such as SNUG can be set on the host too. */
bool is_in_sandbox(void);
/* The same test, for sh. */
#define IS_IN_SANDBOX_SCRIPT "[ -f /snug/plan.json ] && [ -d /snug/bin ] && [ ! -w /snug ]"

bool filter_denies_namespaces(void);
/* Before a run: says so if this is a sandbox, and dies if that one allows no other within it. */
void say_if_in_sandbox(void);

#endif
