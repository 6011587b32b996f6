/* A name for one run that no other has, from which anyone can tell whether it still lasts. */
#ifndef SNUG_RUN_NAME_H
#define SNUG_RUN_NAME_H

#include "executor/lib/util/util.h"

/* "PID-START-BOOT", for the caller to free. If `init` has ended, so has the launch: it exits. */
char *run_name(pid_t init);
/* The kernel lets a sandbox's init end only after all its other processes have. */
bool run_is_alive(const char *name);

#endif
