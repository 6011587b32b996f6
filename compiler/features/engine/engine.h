/* The private container engine. */
#ifndef SNUG_FEATURE_ENGINE_H
#define SNUG_FEATURE_ENGINE_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key engine_keys[];
/* What the sandbox itself needs. lower_engine comes later, when the mounts are final. */
lowering_step lower_engine_client;
lowering_step lower_engine;
describer describe_engine;

#endif
