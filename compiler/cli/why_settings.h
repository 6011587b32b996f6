#ifndef SNUG_WHY_SETTINGS_H
#define SNUG_WHY_SETTINGS_H

#include "compiler/report/model.h"

/*
 * Lists the user's settings by name, with what a run does with each. It starts helpers, so the
 * plan must be one that this process compiled. Returns false if a helper would refuse the launch.
 */
bool why_settings(const struct report *report, bool as_json);

#endif
