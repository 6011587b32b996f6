/* Checks that each verb of `environ` fits its variable. */
#include <string.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/variables.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
/* The kernel's limit on one NAME=value is 128 KiB. */
#define LONGEST_VALUE 130000

bool check_variable_name(struct checker *k, const struct toml_node *node)
{
	const char *name = node->key;

	if (!*name || strspn(name, NAME_CHARACTERS) != node->key_length ||
	    (*name >= '0' && *name <= '9')) {
		diag_error(k->c, node->key_at, "\"%s\" is not a variable's name", name);
		diag_hint(k->c, "use letters, digits and \"_\", with no digit first");
		return false;
	}
	if (variable_traits(name) & VARIABLE_OWNED) {
		diag_error(k->c, node->key_at, "%s belongs to snug", name);
		diag_hint(k->c, "snug sets it in every sandbox; take this line out");
		return false;
	}
	return true;
}

static unsigned int traits_here(struct checker *k)
{
	const char *declared = json_string_value(json_object_get(k->declared, k->setting->name));

	k->setting->declared = declared;
	if (!declared)
		return variable_traits(k->setting->name);
	return VARIABLE_KNOWN | (strcmp(declared, "path") == 0 ? VARIABLE_PATH : VARIABLE_LIST);
}

/* set and inherit are for single values; merge, prepend and sanitise for lists. */
static bool verb_fits(struct checker *k, const struct toml_node *node)
{
	const char *verb = k->setting->key->name, *name = k->setting->name;
	bool single = strcmp(verb, "environ.set") == 0 || strcmp(verb, "environ.inherit") == 0;
	unsigned int traits = traits_here(k);

	if (strcmp(verb, "environ.sanitise") == 0 && traits & VARIABLE_GAPS) {
		diag_error(k->c, node->key_at,
			   "%s cannot be sanitised: an empty element in it adds directories", name);
		diag_hint(k->c, "name its directories with environ.merge");
		return false;
	}
	if (single == !(traits & VARIABLE_LIST))
		return true;
	diag_error(k->c, node->key_at, "%s does not fit %s, which %s", verb, name,
		   single   ? "is a search path"
		   : traits ? "holds one value"
			    : "snug does not know to be a search path");
	if (single)
		diag_hint(k->c, "add to it with environ.merge or environ.prepend, or take the "
				"host's with environ.sanitise");
	else if (traits)
		diag_hint(k->c, "use environ.set or environ.inherit");
	else
		diag_hint(k->c, "declare it in this profile: environ.types.%s = \"path-list\"",
			  name);
	return false;
}

json_t *read_variable_value(struct checker *k, const struct toml_node *node,
			    const struct type *type)
{
	if (!verb_fits(k, node) || !expect_line(k, node, type->noun))
		return NULL;
	if (node->length > LONGEST_VALUE) {
		diag_error(k->c, node->at, "this value is past the limit of 130,000 bytes");
		diag_hint(k->c, "put it in a file, with `files`");
		return NULL;
	}
	if (traits_here(k) & VARIABLE_PATH)
		return read_path(k, node, &path_type);
	return json_string(template_from_text(k, node->string));
}

json_t *read_variable_flag(struct checker *k, const struct toml_node *node, const struct type *type)
{
	if (!verb_fits(k, node) || !expect_type(k, node, TOML_BOOL, type->noun))
		return NULL;
	if (node->boolean)
		return json_true();
	diag_error(k->c, node->at, "a profile cannot take a variable away");
	diag_hint(k->c, "nothing is inherited unless it is named; take this line out");
	return NULL;
}

static json_t *read_element(struct checker *k, const struct toml_node *node)
{
	if (node->type != TOML_STRING || !strchr(node->string, ':'))
		return read_path(k, node, &path_type);
	diag_error(k->c, node->at, "an element of a search path cannot hold a colon");
	diag_hint(k->c, "write a list: [\"/a\", \"/b\"]");
	return NULL;
}

json_t *read_variable_list(struct checker *k, const struct toml_node *node, const struct type *type)
{
	json_t *list = json_array();

	if (!verb_fits(k, node))
		return NULL;
	if (node->type == TOML_STRING)
		json_array_append_new(list, read_element(k, node));
	else if (expect_type(k, node, TOML_ARRAY, type->noun))
		for (const struct toml_node *item = node->first; item; item = item->next)
			json_array_append_new(list, read_element(k, item));
	return json_array_size(list) ? list : NULL;
}

json_t *read_variable_type(struct checker *k, const struct toml_node *node, const struct type *type)
{
	unsigned int traits = variable_traits(node->key);
	json_t *word = read_word(k, node, type);

	if (!word)
		return NULL;
	if (traits && !(traits & (strcmp(node->string, "path") ? VARIABLE_LIST : VARIABLE_PATH))) {
		diag_error(k->c, node->at, "snug knows %s, and it is not a %s", node->key,
			   node->string);
		diag_hint(k->c, "take this line out");
		return NULL;
	}
	json_object_set(k->declared, node->key, word);
	return word;
}
