/* Restricted paths that a process in a second mount namespace can move. */
#ifndef SNUG_FEATURE_MOVES_H
#define SNUG_FEATURE_MOVES_H

#include "compiler/lower/lower.h"
#include "compiler/report/facts.h"

lowering_step lower_moves;
describer describe_moves;

#endif
