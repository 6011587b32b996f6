/*
 * Small changes to a TOML text that leave its comments and layout alone. Each takes the text and
 * nodes of its tree, and returns the new text, from the arena. Parse that before the next change.
 */
#ifndef SNUG_GRAMMAR_EDIT_H
#define SNUG_GRAMMAR_EDIT_H

#include "grammar/toml.h"

struct toml_text {
	struct arena *arena;
	const char *source;
	const struct toml_node *root;
};

/* The node at a dotted key, or NULL. A part may be in double quotes, but has no dot or escape. */
const struct toml_node *toml_find(const struct toml_node *table, const char *key);

/* Adds "key = value" for such a key, which is absent. `value` and `item` are TOML. */
const char *toml_add_pair(const struct toml_text *text, const char *key, const char *value);
/* A `list` that is a single value becomes an array. */
const char *toml_add_item(const struct toml_text *text, const struct toml_node *list,
			  const char *item);
/* Takes out an array's item, or a pair with such a key. A comment beside it stays. */
const char *toml_remove(const struct toml_text *text, const struct toml_node *node);

#endif
