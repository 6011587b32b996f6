/* Findings as people and programs read them. */
#ifndef SNUG_FINDINGS_TELL_H
#define SNUG_FINDINGS_TELL_H

#include "executor/lib/findings/record.h"

/*
 * A new array of the findings in the list that nobody has accepted, by path. Of those that say the
 * same of one path, it has the latest.
 */
json_t *findings_waiting(const struct record *list);
/* Whether it is of a hidden or protected path that was moved. Such a one refuses launches. */
bool finding_is_move(const json_t *finding);
/* Whether a move in the record happened in `path`, or in a directory above or below it. */
bool record_concerns(const struct record *record, const char *path);

/* The part of `path` that is relative to `target`, or all of it if it lies elsewhere. */
const char *path_from(const char *target, const char *path);
/* One sentence, with paths relative to `target`, to be freed. It is not escaped. */
char *finding_sentence(const json_t *finding, const char *target, bool is_this_run);
/* A new array as schema/guard.schema.json describes it. */
json_t *findings_json(const json_t *findings);
/* Prints a bounded number of lines on stderr. */
void findings_tell(const json_t *findings, const char *target, bool is_this_run);

#endif
