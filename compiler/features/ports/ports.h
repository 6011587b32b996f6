/* Forwarded ports, and doors. */
#ifndef SNUG_FEATURE_PORTS_H
#define SNUG_FEATURE_PORTS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"
#include "executor/lib/net/hosts.h"

extern const struct key ports_keys[];
lowering_step lower_ports;
describer describe_ports;

/* Whether `host`, an address of the loopback, leads to the host's own. */
struct answer why_loopback(struct report *report, const struct host *host);

#endif
