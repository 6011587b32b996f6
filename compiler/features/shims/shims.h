/* Shims: scripts on PATH that run a program in the sandbox of the project that the user is in. */
#ifndef SNUG_FEATURE_SHIMS_H
#define SNUG_FEATURE_SHIMS_H

#include "compiler/lower/lower.h"
#include "compiler/report/facts.h"

#define SHIMS_DIRECTORY "{data}/shims"
/* It holds the targets of runs outside any project. No target can lie in {data} itself. */
#define SPARE_TARGETS "{data}-no-project"

/* script.c. The text of the shim for `name`, which needs no quoting. The caller's to free. */
char *shim_script(const char *name);

/* run.c. What a shim does on the host: becomes `snug -- COMMAND...`. */
_Noreturn void shim_run(char **command);

lowering_step lower_shims;
describer describe_shims;

#endif
