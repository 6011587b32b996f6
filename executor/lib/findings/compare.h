/*
 * Takes a baseline, and later turns what differs from it into findings. A subject is
 * {"watch": SET, "roots": ARRAY}, as watched_find takes them, or {"places": OBJECT, "roots": ARRAY}
 * for places_identify, where the roots hold the upper layers.
 *
 * A finding has "id", "path", "change", "target", "time" and "seen"; schema/guard.schema.json says
 * what they mean. That of a gitlink has its "name"; that of a place has "kind", "root" and "inode".
 */
#ifndef SNUG_FINDINGS_COMPARE_H
#define SNUG_FINDINGS_COMPARE_H

#include "executor/lib/findings/record.h"

/* Before confine: lets this process read what the subject, which may be NULL, needs. */
void subject_allow_reading(const json_t *subject);
/* The same for the subject of each record in the list. */
void records_allow_reading(const struct record *list);
/* A new baseline for record_begin. */
json_t *baseline_take(const char *target, json_t *subject);
/* Compares each record in the list that has a baseline, stores what is found, and tidies up. */
void records_check(struct record *list);

#endif
