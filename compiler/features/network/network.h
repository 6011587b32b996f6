/* The kind of network, and its resolver. */
#ifndef SNUG_FEATURE_NETWORK_H
#define SNUG_FEATURE_NETWORK_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key network_keys[];
/* The plan starts with "network" at mode "none", which this may replace. */
lowering_step lower_network;
describer describe_network;

/* For whatever else describes a way through the network. */
bool plan_shares_network(const struct report *report);
/* A fact's `implied`, for a grant that the host's own network gives as well. */
bool in_host_network(struct report *other, const struct fact *fact);
void report_network_grant(struct report *report, const json_t *service, struct fact fact);
/* Takes the service's sockets if all are as snugc makes them. Any others are shown raw. */
json_t *take_sockets(struct report *report, const json_t *service,
		     bool (*is_usual)(const json_t *socket));

#endif
