/* What waits at the end of a run, for its record. */
#ifndef SNUG_STAGED_LISTING_H
#define SNUG_STAGED_LISTING_H

#include "executor/lib/runs/sample.h"
#include "executor/lib/store/stage.h"

/* Offers each change that differs. Those that are held back come first, as they matter most. */
void list_changes(struct sample *sample, const struct stage *stage, const struct change *top,
		  const char *target);

#endif
