/* What this version of snugc would do otherwise than the one that made a plan. */
#ifndef SNUG_CLI_OUTDATED_H
#define SNUG_CLI_OUTDATED_H

#include "compiler/report/diff/diff.h"

enum staleness {
	STALE_OTHERWISE,
	STALE_BY_BUILT_INS,  /* all that differs comes from snug and its built-in profiles */
	STALE_BY_PROTECTIONS /* and none of it is wider, and some is narrower */
};

/* `diff` leads from a saved plan to what its profiles compile to today. */
enum staleness staleness_of(const struct diff *diff);
/* A sentence on the protections that the plan would gain, for the caller to free; or NULL. */
char *missing_protections(json_t *plan);

#endif
