/* schema/plan.schema.json, drawn from the table of a plan's keys. */
#include "compiler/report/report.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/shape.h"
#include "executor/lib/util/json.h"

static json_t *object_schema(enum plan_type type);

static json_t *string_schema(const char *description, const char *pattern)
{
	return json_pack("{ss ss* ss*}", "type", "string", "description", description, "pattern",
			 pattern);
}

static json_t *words_schema(const char *const *words)
{
	json_t *choices = json_array();

	for (; *words; words++)
		append(choices, json_string(*words));
	return json_pack("{so}", "enum", choices);
}

static json_t *value_schema(const struct plan_key *key)
{
	switch (key->type) {
	case PLAN_STRING:
		return key->words ? words_schema(key->words) : string_schema(NULL, NULL);
	case PLAN_TEMPLATE:
		return string_schema("May hold variables such as {home}.", NULL);
	case PLAN_PATH:
		return string_schema("An absolute path, or one that starts with a variable.",
				     "^[/{]");
	case PLAN_DIRECTORY:
		return string_schema("An absolute path.", "^/");
	case PLAN_PROGRAM:
		return string_schema("The name of a helper.", "^[^/.]+$");
	case PLAN_PROVIDER:
		return string_schema("The name of one of the plan's services.", NULL);
	case PLAN_NUMBER:
		return json_pack("{ss si so*}", "type", "integer", "minimum", 0, "maximum",
				 key->most ? json_integer(key->most) : NULL);
	case PLAN_BOOLEAN:
		return json_pack("{ss}", "type", "boolean");
	case PLAN_CONFIG:
		return json_pack("{ss ss}", "type", "object", "description",
				 "As services/HELPER.schema.json describes.");
	default:
		return object_schema(key->type);
	}
}

static json_t *member_schema(const struct plan_key *key)
{
	if (!key->list)
		return value_schema(key);
	return json_pack("{ss so* so}", "type", "array", "maxItems",
			 key->type == PLAN_MOUNT ? json_integer(PLAN_MAX_MOUNTS) : NULL, "items",
			 value_schema(key));
}

static json_t *object_schema(enum plan_type type)
{
	json_t *required = json_array(), *members = json_object();

	for (const struct plan_key *key = plan_keys; key->name; key++) {
		if (!(key->of & type))
			continue;
		json_object_set_new(members, key->name, member_schema(key));
		if (key->required)
			append(required, json_string(key->name));
	}
	return json_pack("{ss so sb so}", "type", "object", "required", required,
			 "additionalProperties", false, "properties", members);
}

json_t *plan_schema(void)
{
	json_t *schema =
		json_pack("{ss ss}", "$schema", "https://json-schema.org/draft/2020-12/schema",
			  "title", "A snug plan");

	json_object_update_new(schema, object_schema(PLAN_WHOLE));
	json_object_set_new(
		member(schema, "properties"), "snug_plan",
		json_pack("{ss si si}", "type", "integer", "minimum", 1, "maximum", PLAN_FORMAT));
	return schema;
}
