/* Which run the user means. */
#ifndef SNUG_RUNS_CHOOSE_H
#define SNUG_RUNS_CHOOSE_H

#include "executor/lib/util/util.h"

#define SHORTEST_ID 4

/*
 * Those of `runs` (see runs_list) that `word` stands for: a name, or the start of an id. For NULL,
 * those of the project that holds the directory `here`. Of several with one name, that project's
 * come first.
 */
json_t *runs_matching(const json_t *runs, const char *word, const char *here);
/* The one that is running. If there is none or several, it says so and dies. */
json_t *run_choose(const json_t *variables, const char *word);
/* Its name, or else its id. */
const char *run_label(const json_t *run);

#endif
