/* Caps: totals of memory and processor time for the whole sandbox, held by the helper `cgroup`. */
#ifndef SNUG_FEATURE_CAPS_H
#define SNUG_FEATURE_CAPS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

/* A plan has only whole numbers, so it counts processors in thousandths. */
#define MILLICPUS_PER_CPU 1000

extern const struct key caps_keys[];
/* limits.memory, or else limits.cpus; NULL if the run has no cap. */
const struct setting *cap_setting(struct compiler *c);
lowering_step lower_caps;
describer describe_caps;

#endif
