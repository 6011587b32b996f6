/* The rules for a descriptor that the caller passes to a command. Each function dies on failure. */
#ifndef SNUG_HOST_PASSED_H
#define SNUG_HOST_PASSED_H

#include "executor/lib/util/util.h"

/* Refuses one through which the sandbox could reach other files. */
void passed_check(int fd);
/* Whether the sandbox could do more to its file than the descriptor allows. */
bool passed_gives_too_much(int fd);
/* Puts the same file, on a read-only mount, in its place. It needs a mount namespace of its own. */
void passed_reopen(int fd);

#endif
