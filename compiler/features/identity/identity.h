/* The ssh key, the author of commits and the account of gh. */
#ifndef SNUG_FEATURE_IDENTITY_H
#define SNUG_FEATURE_IDENTITY_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key identity_keys[];
lowering_step lower_identity;
describer describe_identity;

/* The public key, inside, that `git commit -S` should use; or NULL. */
const char *key_for_commits(struct compiler *c);

#endif
