/* Another program's TOML as a tree of JSON values, and back. */
#ifndef SNUG_GRAMMAR_JSON_H
#define SNUG_GRAMMAR_JSON_H

#include "executor/lib/util/buffer.h"
#include "executor/lib/util/util.h"
#include "grammar/toml.h"

/* A new object, or NULL if the text is malformed or nests very deeply. A date becomes a string. */
json_t *toml_to_json(const char *text);
/* The same for one node of a parsed text. */
json_t *toml_node_to_json(const struct toml_node *node);
/* Each string and key must be UTF-8 with no NUL, and no value may be null. */
void toml_from_json(struct buffer *text, json_t *tree);
/* The same for one value, on one line. */
void toml_value_from_json(struct buffer *text, json_t *value);

#endif
