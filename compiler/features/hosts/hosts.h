/* What hosts.c and secrets.c share. */
#ifndef SNUG_LOWER_HOSTS_H
#define SNUG_LOWER_HOSTS_H

#include "compiler/lower/lower.h"
#include "executor/lib/net/hosts.h"

#define GATEWAY "gateway"

/* `text` is what read_host returned. */
struct host host_of(const json_t *text);
/* Adds "secrets" to the gateway's config. Returns the profiles that have any, or NULL. */
json_t *lower_secrets(struct compiler *c, json_t *config);

#endif
