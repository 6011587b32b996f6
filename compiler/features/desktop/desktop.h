/* Displays and devices. */
#ifndef SNUG_FEATURE_DESKTOP_H
#define SNUG_FEATURE_DESKTOP_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key desktop_keys[];
lowering_step lower_desktop;
describer describe_desktop;

/* devices.c */
void lower_devices(struct compiler *c);

#endif
