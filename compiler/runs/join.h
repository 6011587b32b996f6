/*
 * `snugc exec`. It joins no namespace: the run's init forks, and starts the command. On the host
 * this process does for that command what snugx does for the first.
 */
#ifndef SNUG_RUNS_JOIN_H
#define SNUG_RUNS_JOIN_H

#include "executor/lib/util/util.h"

struct join {
	const json_t *variables, *run;
	char **command; /* with no word, the plan's shell */
	const char *start;
	unsigned int seconds; /* 0 for no limit */
	int streams[3];
	bool has_terminal;
};

/* join.c. Returns the command's status, or dies. */
int join_run(const struct join *join);

/* streams.c. What the command gets for stdin, stdout and stderr, by the rules of a launch. */
void streams_prepare(int streams[3]);
/* Moves the caller's position in stdin on by as much as the command has read. */
void streams_conclude(const int streams[3]);
bool has_terminal(void);

/* notices.c. With a status descriptor, all that this process and its later helpers say goes there.
 */
void notices_divert(int status_fd);
/* Passes on what has been said so far, and then `event`, whose reference it takes. */
void status_report(json_t *event);

#endif
