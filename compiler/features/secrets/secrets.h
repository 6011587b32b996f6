/* Tokens that are used and never seen. The gateway serves them, so features/hosts calls in here. */
#ifndef SNUG_FEATURE_SECRETS_H
#define SNUG_FEATURE_SECRETS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key secrets_keys[];
/* A rule of `requests`, in its one spelling. */
extern const struct type request_type;
/* Hides the files that secrets come from, wherever a grant shows them. */
lowering_step hide_secret_files;

/* Adds "secrets" to the gateway's config. Returns the profiles that have any, or NULL. */
json_t *lower_secrets(struct compiler *c, json_t *config);
/* `secret` is one entry of those. */
void describe_secret(struct report *report, const json_t *secret);
/* Its rules, and `repos` and `push`. Returns whether it has any. */
bool describe_requests(struct report *report, const json_t *secret);
/* For a fact's `implied`: what concerns a secret makes no difference where that is absent. */
bool other_lacks_secret(struct report *other, const struct fact *fact);

#endif
