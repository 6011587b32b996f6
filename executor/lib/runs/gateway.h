/*
 * What a run's gateway answers through the control socket. Each message and each answer is JSON,
 * and the gateway closes the connection if it will not do what is wanted.
 *
 *   {"want": "plan"}       The plan, if the run accepts grants.
 *   {"want": "grant", "host": ENTRY, "deny": [ENTRY...]}
 *                          Adds these to the run's lists. The answer is {} or {"refusal": WHY}. A
 *                          pipe follows, which ends when the sandbox can connect.
 *   {"want": "questions"}  From now on, a socket for each question of ask_hosts. A line with the
 *                          host comes on that, and "y" or "n" goes back.
 *   {"want": "redaction", "words": [WORD...]}
 *                          {"words": [...]}, with placeholders for the values of secrets.
 *                          {} while a file of a secret has changed and is not yet read.
 */
#ifndef SNUG_RUNS_GATEWAY_H
#define SNUG_RUNS_GATEWAY_H

#include "executor/lib/util/util.h"

/* A run that is suspended never answers, so this end of the connection waits only for so long. */
#define GATEWAY_PATIENCE_SECONDS 5
void gateway_limit_wait(int connection);
/* Takes `message`. Returns the answer, or NULL; errno is EAGAIN if the wait ran out. */
json_t *gateway_request(int connection, json_t *message);

/*
 * `snugc ask` holds a lock on one byte of a file, which stands for its target. So a gateway knows
 * that someone will answer, before they have found its run. `variables` name the target.
 */
int askers_open(const json_t *variables);
/* False if another holds it. It lasts as long as `askers` is open. */
bool askers_join(int askers, const json_t *variables);
bool askers_has_one(int askers, const json_t *variables);

#endif
