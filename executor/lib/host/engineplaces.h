/* The directories from which the container engine takes its programs, libraries and settings. */
#ifndef SNUG_HOST_ENGINEPLACES_H
#define SNUG_HOST_ENGINEPLACES_H

#include "executor/lib/util/util.h"

/* NULL ends the list. */
extern const char *const engine_places[];
/* Whether a mount at `path` lies in one of them, or covers one. */
bool concerns_engine(const char *path);

#endif
