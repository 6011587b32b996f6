/* Finding this user's runs, by their records. `variables` are the user's. */
#ifndef SNUG_RUNS_LIST_H
#define SNUG_RUNS_LIST_H

#include "executor/lib/util/util.h"

/*
 * A new array, oldest first. A run is its "launch" event, with "running" added, and by their names
 * the events "started" and "exited" if it has them, and the array "listens". The runs that snugc
 * makes for itself are left out.
 */
json_t *runs_list(const json_t *variables, bool with_ended);
/* One of those, without "running"; NULL if its launch cannot be read. */
json_t *run_summary(int record);
bool is_run_id(const char *name);
/* Whether its plan has that one. An account of `snugc inspect` will do for `run`. */
bool has_helper(const json_t *run, const char *name);
/* As after Ctrl-Z. Such a run answers no call. */
bool run_is_suspended(const json_t *variables, const json_t *run);

/* The run's record, open for reading; or -1. */
int record_of_run(const json_t *variables, const char *id);
/* snugx's process id; 0 if the run has ended; -1 if it lies on another machine, or out of sight. */
pid_t record_holder(int record);

/*
 * Connects to the run's control socket, and sends `call`, whose reference it takes; -1 if the run
 * has ended. {"call": "exec"} joins the sandbox. Any other "call" names a helper, which then has
 * the other end; the connection is closed if the run has no such helper. A call begins with the
 * run's record, open for writing; errno is EROFS for a caller that may only read it.
 */
int run_call(const json_t *variables, const json_t *run, json_t *call);
/* Only the connection. Failure sets errno. */
int run_connect(const json_t *variables, const char *id);

#endif
