/* The host's authorities and proxy. The gateway serves them, so features/hosts calls in here. */
#ifndef SNUG_FEATURE_TRUST_H
#define SNUG_FEATURE_TRUST_H

#include "compiler/lower/lower.h"
#include "compiler/report/facts.h"

/* Each adds to the gateway's `config`, and names the files and variables that it may fill. */
void lower_trust(struct compiler *c, json_t *config, json_t *from);
/* For a sandbox that has a network of its own, or the host's. */
void lower_proxy(struct compiler *c, json_t *config, json_t *from);
/* What has programs trust the authority of a run with secrets. */
void lower_authority(struct compiler *c, json_t *from);

/* `service` is a gateway. */
void describe_trust(struct report *report, const json_t *service);

#endif
