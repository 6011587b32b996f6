#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"
#include "grammar/toml.h"

#define MAX_TREE_DEPTH 32
#define DELETE 0x7f
#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static json_t *convert(const struct toml_node *node, int depth);

static json_t *convert_members(const struct toml_node *node, int depth)
{
	json_auto_t *members = node->type == TOML_TABLE ? json_object() : json_array();

	for (const struct toml_node *inner = node->first; inner; inner = inner->next) {
		json_t *value = depth < MAX_TREE_DEPTH ? convert(inner, depth + 1) : NULL;

		if (!value)
			return NULL;
		if (inner->key)
			bytes_put(members, inner->key, value);
		else
			append(members, value);
	}
	return json_incref(members);
}

/* Each tool that takes a date takes it as a string too. */
static json_t *convert(const struct toml_node *node, int depth)
{
	switch (node->type) {
	case TOML_TABLE:
	case TOML_ARRAY:
		return convert_members(node, depth);
	case TOML_INTEGER:
		return json_integer(node->integer);
	case TOML_FLOAT:
		return json_real(strtod(node->string, NULL));
	case TOML_BOOL:
		return json_boolean(node->boolean);
	default:
		return json_stringn_nocheck(node->string, node->length);
	}
}

json_t *toml_node_to_json(const struct toml_node *node)
{
	return convert(node, 0);
}

json_t *toml_to_json(const char *text)
{
	struct arena arena = { 0 };
	struct toml_error error;
	const struct toml_node *root = toml_parse(&arena, "", text, strlen(text), &error);
	json_t *tree = root ? convert(root, 0) : NULL;

	arena_free(&arena);
	return tree;
}

static void add_string(struct buffer *text, const char *string)
{
	buffer_add_text(text, "\"");
	for (const unsigned char *c = (const unsigned char *)string; *c; c++)
		if (*c < ' ' || *c == DELETE || *c == '"' || *c == '\\')
			buffer_format(text, "\\u%04x", *c);
		else
			buffer_add(text, c, 1);
	buffer_add_text(text, "\"");
}

static void add_key(struct buffer *text, const char *key)
{
	if (*key && !key[strspn(key, BARE_KEY)])
		buffer_add_text(text, key);
	else
		add_string(text, key);
}

static void add_value(struct buffer *text, json_t *value);

static void add_pair(struct buffer *text, const char *key, json_t *value)
{
	add_key(text, key);
	buffer_add_text(text, " = ");
	add_value(text, value);
}

static void add_members(struct buffer *text, json_t *collection)
{
	const char *key, *separator = "";
	json_t *value;

	FOR_EACH (value, collection) {
		buffer_add_text(text, value_at ? ", " : "");
		add_value(text, value);
	}
	json_object_foreach (collection, key, value) {
		buffer_add_text(text, separator);
		add_pair(text, key, value);
		separator = ", ";
	}
}

static void add_value(struct buffer *text, json_t *value)
{
	AUTO_FREE char *scalar = NULL;

	if (json_is_object(value) || json_is_array(value)) {
		buffer_add_text(text, json_is_object(value) ? "{ " : "[");
		add_members(text, value);
		buffer_add_text(text, json_is_object(value) ? " }" : "]");
	} else if (json_is_string(value)) {
		add_string(text, json_string_value(value));
	} else {
		scalar = json_dumps(value, JSON_ENCODE_ANY);
		if (!scalar)
			die("out of memory");
		buffer_add_text(text, scalar);
	}
}

/* A table gets a header, so that its program can add to it. `header` is "" for the root. */
static void add_table(struct buffer *text, const char *header, json_t *table)
{
	const char *key;
	json_t *value;

	if (*header)
		buffer_format(text, "[%s]\n", header);
	json_object_foreach (table, key, value) {
		if (json_is_object(value))
			continue;
		add_pair(text, key, value);
		buffer_add_text(text, "\n");
	}
	json_object_foreach (table, key, value) {
		AUTO_BUFFER struct buffer inner = { 0 };

		if (!json_is_object(value))
			continue;
		buffer_format(&inner, "%s%s", header, *header ? "." : "");
		add_key(&inner, key);
		add_table(text, buffer_text(&inner), value);
	}
}

void toml_from_json(struct buffer *text, json_t *tree)
{
	add_table(text, "", tree);
}

void toml_value_from_json(struct buffer *text, json_t *value)
{
	add_value(text, value);
}
