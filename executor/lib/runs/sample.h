/* A list of paths in one event is bounded, and a flood in one directory pushes out no other. */
#ifndef SNUG_RUNS_SAMPLE_H
#define SNUG_RUNS_SAMPLE_H

#include "executor/lib/util/util.h"

struct sample {
	json_t *items;	 /* those that fit */
	json_t *by_top;	 /* the bytes used for each entry of the project */
	size_t bytes;	 /* in all */
	json_int_t more; /* how many did not fit */
};

struct sample sample_begin(void);
/* Takes the reference to `item`, which is about `path`, as seen from the project. */
void sample_offer(struct sample *sample, const char *path, json_t *item);
/* Ends the sample, and sets the members `key` and, if any did not fit, "more". */
void sample_put(struct sample *sample, json_t *event, const char *key);

#endif
