/* No mount covers a copy, so a helper asks here before it gives the sandbox a file's content. */
#ifndef SNUG_HOST_HIDDEN_H
#define SNUG_HOST_HIDDEN_H

#include "executor/lib/util/util.h"

enum hider {
	HIDDEN_BY_ANYONE,
	/* snug itself hides some files for their tokens, and still gives the rest of them. */
	HIDDEN_BY_USER,
};

/* Whether a `hide` of the plan, with or without wildcards, covers the absolute `path`. */
bool plan_hides_name(const json_t *plan, const json_t *variables, const char *path,
		     enum hider hider);
/* The same, for the host's file: either by that name, or where its links lead. */
bool plan_hides(const json_t *plan, const json_t *variables, const char *path, enum hider hider);

#endif
