/* Changes that wait for review, and changes that are reported. */
#ifndef SNUG_FEATURE_REVIEW_H
#define SNUG_FEATURE_REVIEW_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key review_keys[];
lowering_step lower_review, lower_watch;
describer describe_review;

/* What a `staged` grant of this path has beside its kind. */
json_t *stage_members(struct compiler *c, const char *at);

#endif
