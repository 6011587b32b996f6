/* A profile's say in which of a tool's settings on the host are carried into the sandbox. */
#ifndef SNUG_FEATURE_SETTINGS_H
#define SNUG_FEATURE_SETTINGS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

extern const struct key settings_keys[];

/* Puts the keys of `tool` that profiles name into config's "carry" and "omit". Returns who asked.
 */
json_t *add_setting_choices(struct compiler *c, const char *tool, json_t *config);
/* `config` is the object that add_setting_choices filled, in the config of `service`. */
void describe_setting_choices(struct report *report, const json_t *service, const char *tool,
			      const json_t *config);

#endif
