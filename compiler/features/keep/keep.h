/* Overlays whose upper layers last for the target. */
#ifndef SNUG_FEATURE_KEEP_H
#define SNUG_FEATURE_KEEP_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key keep_keys[];
/* The first comes before the plan's mounts are written, and the second after. */
lowering_step lower_keep, lower_layers;
describer describe_keep;

#endif
