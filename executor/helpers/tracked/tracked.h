/* The helper that says which of the target's hidden or covered paths git tracks. */
#ifndef SNUG_TRACKED_H
#define SNUG_TRACKED_H

#include "executor/lib/service/service.h"

/* Paths are the host's, and need not be UTF-8. */
struct survey {
	json_t *covers;	      /* a path in the target, to true; to false if it is shown again */
	json_t *parents;      /* the set of directories above a cover; "" is the root */
	json_t *repositories; /* each of those in which the sandbox can commit, to its git directory
			       */
};

/* survey.c. It reads names, and the first line of each `.git` file. */
struct survey survey_take(const struct service *service);

struct verdict {
	json_t *tracked;    /* the set of covers that git would take for a change */
	const char *option; /* of `git update-index`, with which git leaves such a file alone */
	const char *unread; /* a git directory whose index could not be read, or NULL */
};

/* indexes.c. It reads what a sandbox may have written, so the caller is confined. */
struct verdict read_indexes(const struct survey *survey);

#endif
