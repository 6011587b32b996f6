/* settings.carry and settings.omit go into the config of the helper that serves each tool. */
#include <string.h>

#include "compiler/features/settings/settings.h"

static json_t *add_choice(struct compiler *c, const char *tool, json_t *config, const char *choice)
{
	const char *prefix = arena_format(&c->arena, "%s:", tool);
	json_auto_t *keys = json_array();
	json_t *from = NULL;

	FOR_SETTINGS (item, c, arena_format(&c->arena, "settings.%s", choice)) {
		const char *name = json_string_value(item->value);

		if (strncmp(name, prefix, strlen(prefix)) != 0)
			continue;
		json_array_append_new(keys, json_string(name + strlen(prefix)));
		from = from_union(from, item->from);
	}
	if (json_array_size(keys) > 0)
		json_object_set(config, choice, keys);
	return from;
}

json_t *add_setting_choices(struct compiler *c, const char *tool, json_t *config)
{
	json_t *from = add_choice(c, tool, config, "carry");

	return from_union(from, add_choice(c, tool, config, "omit"));
}
