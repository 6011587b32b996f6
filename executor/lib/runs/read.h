/* Reading a run's record, which a full disk or a crash may have damaged anywhere. */
#ifndef SNUG_RUNS_READ_H
#define SNUG_RUNS_READ_H

#include "executor/lib/util/util.h"

/*
 * A new array of the events in those bytes. Each stretch that holds none becomes
 * {"event": "damaged", "bytes": N}.
 */
json_t *record_parse(const char *bytes, size_t length);
/* The same from the descriptor's position on. A line that is not whole yet stays unread. */
json_t *record_read(int record);
/* For the record of a run that has ended: it takes such a line too. */
json_t *record_read_rest(int record);
/*
 * The events up to the command's start, and the last few. It takes no longer for a large record
 * than for a small one.
 */
json_t *record_read_ends(int record);

#endif
