/*
 * A run's record is the file RUN_RECORDS/ID: an event on each line, as JSON, and each written whole
 * when it happens. The first is "launch". snugx holds a POSIX lock on the file for as long as the
 * run lasts, so the lock tells both whether it does and which process it is.
 *
 * LIVE_RUNS/ID is the run's control socket. One that was killed leaves the name behind, for the
 * helper `records` to remove. schema/record.schema.json describes the events.
 */
#ifndef SNUG_RUNS_RECORD_H
#define SNUG_RUNS_RECORD_H

#include "executor/lib/util/util.h"

#define RUN_RECORDS "{state}/runs"
#define LIVE_RUNS "{state}/live"
#define RECORD_FORMAT 1
/* For `record_days` in config.toml. */
#define USUAL_RECORD_DAYS 30
#define MOST_RECORD_DAYS 36500
#define DAY_SECONDS 86400

/* Adds "time", in milliseconds since 1970, and appends the event. It takes the reference. */
bool record_write(int record, json_t *event);
/* A string for any bytes. If they are not UTF-8, all but ASCII is written as \xNN. */
json_t *record_text(const char *bytes);
/* An array of those, for a list that ends in NULL. */
json_t *record_words(char *const words[]);

/* How a command ended. `signal` is the one that ended it, or 0. */
json_t *exited_event(int status, int signal, bool out_of_time, bool out_of_memory);

#endif
