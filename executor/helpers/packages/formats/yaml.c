/* YAML. Each top-level key is written on one line, with its value as JSON, which is YAML too. */
#include <string.h>
#include <yaml.h>

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* Aliases can make a small document stand for a vast one. */
#define MAX_NODES 100000

struct walk {
	yaml_document_t document;
	size_t nodes;
};

static json_t *convert(struct walk *walk, int index, int depth);

static json_t *convert_scalar(const yaml_node_t *node)
{
	const char *text = (const char *)node->data.scalar.value;
	json_t *typed;

	if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
		return json_stringn_nocheck(text, node->data.scalar.length);
	if (!*text || strcmp(text, "~") == 0)
		return json_null();
	typed = json_loads(text, JSON_DECODE_ANY, NULL);
	if (json_is_boolean(typed) || json_is_integer(typed) || json_is_null(typed))
		return typed;
	json_decref(typed);
	return json_string_nocheck(text);
}

static json_t *convert_sequence(struct walk *walk, const yaml_node_t *node, int depth)
{
	json_auto_t *list = json_array();

	for (const yaml_node_item_t *item = node->data.sequence.items.start;
	     item < node->data.sequence.items.top; item++)
		if (json_array_append_new(list, convert(walk, *item, depth + 1)) < 0)
			return NULL;
	return json_incref(list);
}

static json_t *convert_mapping(struct walk *walk, const yaml_node_t *node, int depth)
{
	json_auto_t *table = json_object();

	for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	     pair < node->data.mapping.pairs.top; pair++) {
		const yaml_node_t *key = yaml_document_get_node(&walk->document, pair->key);
		json_auto_t *value = convert(walk, pair->value, depth + 1);

		if (!value || key->type != YAML_SCALAR_NODE)
			return NULL;
		if (strcmp((const char *)key->data.scalar.value, "<<") == 0)
			json_object_update_missing(table, value);
		else
			bytes_put(table, (const char *)key->data.scalar.value, json_incref(value));
	}
	return json_incref(table);
}

static json_t *convert(struct walk *walk, int index, int depth)
{
	const yaml_node_t *node = yaml_document_get_node(&walk->document, index);

	if (depth > MAX_DEPTH || ++walk->nodes > MAX_NODES)
		return NULL;
	if (node->type == YAML_SEQUENCE_NODE)
		return convert_sequence(walk, node, depth);
	if (node->type == YAML_MAPPING_NODE)
		return convert_mapping(walk, node, depth);
	return convert_scalar(node);
}

static json_t *read_yaml(char *text)
{
	struct walk walk = { 0 };
	json_t *settings = NULL;
	yaml_parser_t parser;

	if (!yaml_parser_initialize(&parser))
		die("out of memory");
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
	if (yaml_parser_load(&parser, &walk.document)) {
		/* The root is the first node. A file of comments has none. */
		settings = yaml_document_get_root_node(&walk.document) ? convert(&walk, 1, 0)
								       : json_null();
		yaml_document_delete(&walk.document);
	}
	yaml_parser_delete(&parser);
	return json_is_null(settings) ? json_object() : settings;
}

static void write_yaml(struct buffer *text, json_t *settings)
{
	const char *key;
	json_t *value;

	json_object_foreach (settings, key, value) {
		json_auto_t *name = json_string(key);

		add_json(text, name);
		buffer_add_text(text, ": ");
		add_json(text, value);
		buffer_add_text(text, "\n");
	}
}

const struct format yaml_format = { "YAML", read_yaml, write_yaml };
