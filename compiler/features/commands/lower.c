/* commands.deny, commands.ask and commands.allow: a helper judges the launch. */
#include "compiler/features/commands/commands.h"

static json_t *add_rules(struct compiler *c, json_t *config, const char *verb, json_t *from)
{
	json_t *rules = json_array();

	FOR_SETTINGS (item, c, arena_format(&c->arena, "commands.%s", verb)) {
		json_array_append_new(
			rules, json_pack("{sO sO}", "pattern", item->value, "from", item->from));
		from = from_union(from, item->from);
	}
	if (json_array_size(rules) > 0)
		json_object_set_new(config, verb, rules);
	return from;
}

void lower_commands(struct compiler *c)
{
	json_t *config, *from;

	if (!settings(c, "commands.deny") && !settings(c, "commands.ask"))
		return;
	config = json_object();
	from = add_rules(c, config, "deny", NULL);
	from = add_rules(c, config, "ask", from);
	from = add_rules(c, config, "allow", from);
	plan_add(c, "services", json_pack("{ss so}", "helper", "commands", "config", config), from);
}
