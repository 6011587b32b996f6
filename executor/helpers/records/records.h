/* The helper that decides whether records are kept, and removes old ones. */
#ifndef SNUG_RECORDS_H
#define SNUG_RECORDS_H

#include "executor/lib/util/util.h"

#define UNKNOWN_DAYS (-1)

/* preference.c. The `record_days` in force, or UNKNOWN_DAYS after a warning. */
json_int_t record_days(const json_t *variables);

/* tidy.c. Neither removes a file of a run that lasts. */
void remove_old_records(const json_t *variables, json_int_t days);
/* The sockets of runs that were killed, and the stamps of earlier days. */
void remove_leftovers(const json_t *variables);

#endif
