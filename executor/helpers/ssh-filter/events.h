/* For the run's record. The monitor writes it, so not even a rogue parser hides a signature. */
#ifndef SNUG_SSH_EVENTS_H
#define SNUG_SSH_EVENTS_H

#include "executor/helpers/ssh-filter/policy.h"

/* Call it before a request goes to the agent. `host` is the one that logins are for, or NULL. */
void note_if_signing(const struct policy *policy, const char *host, struct reader request);

/* In the parser, and then in the monitor. */
void tell_of_refusal(enum verdict verdict);
void note_refusal(char *const words[], size_t count);

#endif
