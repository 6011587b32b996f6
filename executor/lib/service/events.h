/*
 * A helper's events, for the run's record. Only a process that parses nothing of the sandbox's may
 * open the record: any other could forge it or cut it short.
 */
#ifndef SNUG_EVENTS_H
#define SNUG_EVENTS_H

#include "executor/lib/service/service.h"

/* Before confine. If records are switched off, the functions below then do nothing. */
void events_open(const struct service *service);
/*
 * Appends `event`, which has an "event", and takes its reference. Each kind of event has a room of
 * its own. What does not fit is counted, in {"event": "dropped", "of": KIND, "count": N}, whose
 * last N holds. A long text or array is cut, and the event then has "shortened". Make a text from
 * the sandbox's bytes with record_text.
 *
 * `snugc exec` shows a "notice" in an event to its user too.
 */
void event_add(json_t *event);
/* At the end of the run: makes the counts of dropped events exact. */
void events_close(void);

#endif
