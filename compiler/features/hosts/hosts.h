/* The hosts that the sandbox may reach, through the gateway. */
#ifndef SNUG_FEATURE_HOSTS_H
#define SNUG_FEATURE_HOSTS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"
#include "executor/lib/net/hosts.h"

extern const struct key hosts_keys[];
lowering_step lower_hosts;
describer describe_hosts;

#define GATEWAY "gateway"

/* Its value is a pattern, in its one spelling. */
extern const struct type host_type;
/* `text` is a value of that type. */
struct host host_of(const json_t *text);

#endif
