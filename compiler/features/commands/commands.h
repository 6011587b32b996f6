/* Command lines that are refused, or need a yes. */
#ifndef SNUG_FEATURE_COMMANDS_H
#define SNUG_FEATURE_COMMANDS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key commands_keys[];
lowering_step lower_commands;
describer describe_commands;

/* patterns.c. A POSIX extended regular expression. */
reader_function read_pattern;

#endif
