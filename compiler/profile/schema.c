/* schema/profile.schema.json, drawn from the tables of keys. */
#include <string.h>

#include "compiler/profile/keys.h"

static json_t *type_schema(const struct type *type);

static json_t *closed_table(void)
{
	return json_pack("{ss sb s{}}", "type", "object", "additionalProperties", false,
			 "properties");
}

static json_t *named_table(const char *names, json_t *values)
{
	return json_pack("{ss s{ss} so}", "type", "object", "propertyNames", "pattern", names,
			 "additionalProperties", values);
}

static json_t *list_of(const struct type *type)
{
	return json_pack("{ss so}", "type", "array", "items", type_schema(type));
}

static json_t *words_schema(const char *const *words)
{
	json_t *choices = json_array();

	for (; *words; words++)
		json_array_append_new(choices, json_string(*words));
	return json_pack("{so}", "enum", choices);
}

static json_t *fields_schema(const struct field *fields)
{
	json_t *table = closed_table(), *required = json_array();

	for (const struct field *f = fields; f->name; f++) {
		json_object_set_new(json_object_get(table, "properties"), f->name,
				    f->list ? list_of(f->type) : type_schema(f->type));
		if (f->required)
			json_array_append_new(required, json_string(f->name));
	}
	if (json_array_size(required) > 0)
		json_object_set_new(table, "required", required);
	return table;
}

static json_t *type_schema(const struct type *type)
{
	json_t *given = type->schema ? json_loads(type->schema, 0, NULL) : NULL;

	if (type->schema && !given)
		die("the schema of %s is not JSON; report this as a bug", type->noun);
	if (given)
		return given;
	if (type->words)
		return words_schema(type->words);
	if (type->fields)
		return fields_schema(type->fields);
	if (type->read == read_integer)
		return json_pack("{ss sI sI}", "type", "integer", "minimum",
				 (json_int_t)type->least, "maximum", (json_int_t)type->most);
	return json_pack("{ss}", "type", "string");
}

static json_t *shape_schema(const struct key *key)
{
	switch (key->shape) {
	case SHAPE_LIST:
		return list_of(key->type);
	case SHAPE_LIST_OR_ALL:
		return json_pack("{s[o{ss}]}", "anyOf", list_of(key->type), "type", "boolean");
	case SHAPE_NAMED:
		return named_table("^[A-Za-z_][A-Za-z0-9_]*$", type_schema(key->type));
	case SHAPE_ONE:
		break;
	}
	return type_schema(key->type);
}

/* "limits.timeout" goes into the table "limits", which is made when it is first needed. */
static void add_key(json_t *table, const char *name, const struct key *key)
{
	json_t *members = json_object_get(table, "properties"), *schema;
	size_t length = strcspn(name, ".");

	if (name[length]) {
		if (!json_object_getn(members, name, length))
			json_object_setn_new(members, name, length, closed_table());
		add_key(json_object_getn(members, name, length), name + length + 1, key);
		return;
	}
	schema = json_pack("{ss}", "description", key->summary);
	json_object_update_new(schema, shape_schema(key));
	json_object_set_new(members, name, schema);
}

json_t *profile_schema(void)
{
	json_t *profile = closed_table();

	FOR_KEYS (key)
		add_key(profile, key->name, key);
	return json_pack("{ss ss ss sb s{so} s{so}}", "$schema",
			 "https://json-schema.org/draft/2020-12/schema", "title",
			 "A file of snug profiles", "type", "object", "additionalProperties", false,
			 "properties", "profile",
			 named_table("^[A-Za-z0-9][A-Za-z0-9-]*$",
				     json_pack("{ss}", "$ref", "#/$defs/profile")),
			 "$defs", "profile", profile);
}
