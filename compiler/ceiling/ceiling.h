/* A ceiling is a plan that says the most that other plans may allow. */
#ifndef SNUG_CEILING_H
#define SNUG_CEILING_H

#include "compiler/report/diff/diff.h"

struct ceiling_question {
	json_t *ceiling, *plan;
	json_t *variables; /* as a launch would bind them */
	bool unverified;   /* no trusted key has signed the plan, so no host program may be asked */
};

/* judge.c. The diff from the ceiling to the plan, which is within it unless something widens. */
struct diff *ceiling_diff(struct ceiling_question question);
/* pin.c. A new plan: the ceiling as it applies to this plan, on this host. */
json_t *ceiling_as_applied(struct ceiling_question question);

#endif
