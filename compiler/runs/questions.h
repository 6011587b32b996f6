/* The questions of ask_hosts, from all runs on one target, those that start later included. */
#ifndef SNUG_RUNS_QUESTIONS_H
#define SNUG_RUNS_QUESTIONS_H

#include "executor/lib/util/util.h"

struct questions {
	const json_t *variables;
	json_t *called; /* the ids of the runs that have been */
	bool look_again;
	int starts; /* inotify, on the directory of control sockets */
	int ending;
	int poller; /* has those two, and the connection to each gateway */
};

/* Dies if another process answers for the target. */
void questions_open(struct questions *questions, const json_t *variables, int ending);
/* Waits for a question, and returns its socket; or -1 once `ending` is readable. */
int questions_next(struct questions *questions);

#endif
