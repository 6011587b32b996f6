/* Tokens that are used and never seen. The gateway serves them, so features/hosts calls in here. */
#ifndef SNUG_FEATURE_SECRETS_H
#define SNUG_FEATURE_SECRETS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key secrets_keys[];
/* Hides the files that secrets come from, wherever a grant shows them. */
lowering_step hide_secret_files;

/* Adds "secrets" to the gateway's config. Returns the profiles that have any, or NULL. */
json_t *lower_secrets(struct compiler *c, json_t *config);
/* `secret` is one entry of those. */
void describe_secret(struct report *report, const json_t *secret);

#endif
