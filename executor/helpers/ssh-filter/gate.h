/*
 * The monitor's relay between the parser and the host's agent. With a connection of its own, a
 * parser that an attacker controls could use every key, or have the agent load a library.
 */
#ifndef SNUG_SSH_GATE_H
#define SNUG_SSH_GATE_H

#include "executor/helpers/ssh-filter/policy.h"

/*
 * Takes over `agent`, a connection or -1. Returns the parser's way to it, or -1 with errno. That
 * is closed at the first request which fails policy_may_reach_agent. `host` is for the record.
 */
int gate_open(const struct policy *policy, const char *host, int agent);

#endif
