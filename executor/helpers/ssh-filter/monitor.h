/* The half of ssh-filter that has the host's files and the way to its agent. */
#ifndef SNUG_SSH_MONITOR_H
#define SNUG_SSH_MONITOR_H

#include "executor/lib/service/monitor.h"

/* It hands over the members of a struct policy, a field each. Any request calls gate_open. */
extern const struct monitor agent_monitor;

#endif
