/* `hide` and `protect` with * and **. Their keys are in lower/keys.c, with the other mounts. */
#ifndef SNUG_FEATURE_WILDCARDS_H
#define SNUG_FEATURE_WILDCARDS_H

#include "compiler/lower/lower.h"
#include "compiler/report/facts.h"

lowering_step lower_wildcards;
describer describe_wildcards;

#endif
