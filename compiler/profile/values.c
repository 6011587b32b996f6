/* Reads the plain types of values: text, words, numbers, and tables of them. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/profile/keys.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define LONGEST_NAME 128

struct unit {
	const char *name;
	int64_t factor;
};

static const char *noun_for(enum toml_type type)
{
	static const char *const nouns[] = {
		[TOML_TABLE] = "a table",    [TOML_ARRAY] = "a list",
		[TOML_STRING] = "a string",  [TOML_INTEGER] = "a number",
		[TOML_FLOAT] = "a fraction", [TOML_BOOL] = "a boolean",
	};

	return type < ARRAY_LEN(nouns) ? nouns[type] : "a date or a time";
}

bool expect_type(struct checker *k, const struct toml_node *node, enum toml_type wanted,
		 const char *noun)
{
	if (node->type == wanted)
		return true;
	diag_error(k->c, node->at, "expected %s, found %s", noun, noun_for(node->type));
	if (wanted == TOML_ARRAY)
		diag_hint(k->c, "write it in brackets, even if there is only one: [...]");
	else if (node->type == TOML_ARRAY)
		diag_hint(k->c, "write one value, without brackets");
	else if (wanted == TOML_STRING && node->type != TOML_TABLE)
		diag_hint(k->c, "write it in quotes");
	else if (node->type == TOML_STRING && wanted != TOML_TABLE)
		diag_hint(k->c, "write it without quotes");
	return false;
}

static const char *expect_text(struct checker *k, const struct toml_node *node, const char *noun,
			       bool lines)
{
	if (!expect_type(k, node, TOML_STRING, noun))
		return NULL;
	if (!has_control(node->string, node->length, lines))
		return node->string;
	diag_error(k->c, node->at, "this string holds a control character");
	diag_hint(k->c, "take it out: %s can disguise what a plan says",
		  lines ? "escapes and direction marks" : "newlines, escapes and direction marks");
	return NULL;
}

const char *expect_line(struct checker *k, const struct toml_node *node, const char *noun)
{
	return expect_text(k, node, noun, false);
}

json_t *read_line(struct checker *k, const struct toml_node *node, const struct type *type)
{
	return json_string(expect_line(k, node, type->noun));
}

json_t *read_content(struct checker *k, const struct toml_node *node, const struct type *type)
{
	return json_string(expect_text(k, node, type->noun, true));
}

json_t *read_bool(struct checker *k, const struct toml_node *node, const struct type *type)
{
	return expect_type(k, node, TOML_BOOL, type->noun) ? json_boolean(node->boolean) : NULL;
}

json_t *read_word(struct checker *k, const struct toml_node *node, const struct type *type)
{
	struct guess guess = { .word = expect_line(k, node, type->noun) };
	const char *choices = "use";

	if (!guess.word)
		return NULL;
	for (const char *const *word = type->words; *word; word++)
		if (strcmp(*word, guess.word) == 0)
			return json_string(*word);
	for (const char *const *word = type->words; *word; word++) {
		const char *joint = word == type->words ? "" : word[1] ? "," : " or";

		guess_offer(&guess, *word);
		choices = arena_format(&k->c->arena, "%s%s \"%s\"", choices, joint, *word);
	}
	diag_error(k->c, node->at, "\"%s\" is not %s that snug knows", guess.word, type->noun);
	guess_hint(k->c, &guess, choices);
	return NULL;
}

static bool is_name(const char *name, const char *characters)
{
	size_t length = strspn(name, characters);

	return length && length <= LONGEST_NAME && !name[length] && name[0] != '-';
}

bool is_profile_name(const char *name)
{
	return is_name(name + (name[0] == '@'), ALPHANUMERIC "-");
}

json_t *read_name(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *name = expect_line(k, node, type->noun);

	if (!name || is_name(name, ALPHANUMERIC "-_"))
		return json_string(name);
	diag_error(k->c, node->at, "\"%s\" is not a name", name);
	diag_hint(k->c, "use up to %d letters, digits, \"-\" and \"_\"", LONGEST_NAME);
	return NULL;
}

json_t *read_profile(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *name = expect_line(k, node, type->noun);

	if (!name || is_profile_name(name))
		return json_string(name);
	diag_error(k->c, node->at, "\"%s\" is not a profile's name", name);
	diag_hint(k->c, "a name is letters, digits and \"-\"; give each in a string of its own");
	return NULL;
}

static json_t *within_bounds(struct checker *k, const struct toml_node *node,
			     const struct type *type, int64_t value, const char *unit)
{
	if (value >= type->least && value <= type->most)
		return json_integer(value);
	diag_error(k->c, node->at, "this is out of range");
	diag_hint(k->c, "give from %" PRId64 " to %" PRId64 "%s", type->least, type->most, unit);
	return NULL;
}

json_t *read_integer(struct checker *k, const struct toml_node *node, const struct type *type)
{
	if (!expect_type(k, node, TOML_INTEGER, type->noun))
		return NULL;
	return within_bounds(k, node, type, node->integer, "");
}

/* -1 if the text is no whole number with one of the units; INT64_MAX if it is too large. */
static int64_t quantity(const char *text, const struct unit *units)
{
	char *end;
	int64_t number = strtoll(text, &end, 10), product;

	end += *end == ' ';
	for (; text[0] >= '0' && text[0] <= '9' && units->name; units++)
		if (strcmp(end, units->name) == 0)
			return __builtin_mul_overflow(number, units->factor, &product) ? INT64_MAX
										       : product;
	return -1;
}

static json_t *read_quantity(struct checker *k, const struct toml_node *node,
			     const struct type *type, const struct unit *units, const char *base,
			     const char *listed)
{
	int64_t value;

	if (node->type != TOML_INTEGER && !expect_line(k, node, type->noun))
		return NULL;
	value = node->type == TOML_INTEGER ? -1 : quantity(node->string, units);
	if (value >= 0)
		return within_bounds(k, node, type, value, base);
	diag_error(k->c, node->at, "expected %s", type->noun);
	diag_hint(k->c, "write a whole number and a unit, in quotes: %s", listed);
	return NULL;
}

json_t *read_size(struct checker *k, const struct toml_node *node, const struct type *type)
{
	static const struct unit units[] = {
		{ "B", 1 },	    { "KiB", 1 << 10 },		 { "MiB", 1 << 20 },
		{ "GiB", 1 << 30 }, { "TiB", (int64_t)1 << 40 }, { 0 },
	};

	return read_quantity(k, node, type, units, " bytes", "B, KiB, MiB, GiB or TiB");
}

static const struct unit time_units[] = {
	{ "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 }, { 0 }
};

int64_t duration_seconds(const char *text)
{
	return quantity(text, time_units);
}

json_t *read_duration(struct checker *k, const struct toml_node *node, const struct type *type)
{
	return read_quantity(k, node, type, time_units, " seconds", "s, m, h or d");
}

static json_t *read_field(struct checker *k, const struct toml_node *node,
			  const struct field *field)
{
	json_t *list;

	if (!field->list)
		return field->type->read(k, node, field->type);
	if (!expect_type(k, node, TOML_ARRAY, "a list"))
		return NULL;
	list = json_array();
	for (const struct toml_node *item = node->first; item; item = item->next)
		json_array_append_new(list, field->type->read(k, item, field->type));
	return list;
}

static const struct field *field_named(struct checker *k, const struct toml_node *member,
				       const struct field *fields)
{
	struct guess guess = { .word = member->key };

	for (const struct field *field = fields; field->name; field++)
		if (key_is(member, field->name))
			return field;
	for (const struct field *field = fields; field->name; field++)
		guess_offer(&guess, field->name);
	diag_error(k->c, member->key_at, "unknown key \"%s\"", member->key);
	guess_hint(k->c, &guess, "`man snug-profile` lists the keys");
	return NULL;
}

json_t *read_table(struct checker *k, const struct toml_node *node, const struct type *type)
{
	size_t errors = k->c->errors;
	json_t *table;

	if (!expect_type(k, node, TOML_TABLE, type->noun))
		return NULL;
	table = json_object();
	for (const struct toml_node *member = node->first; member; member = member->next) {
		const struct field *field = field_named(k, member, type->fields);

		if (field)
			json_object_set_new(table, field->name, read_field(k, member, field));
	}
	for (const struct field *f = type->fields; f->name && errors == k->c->errors; f++)
		if (f->required && !json_object_get(table, f->name)) {
			diag_error(k->c, node->at, "this table lacks \"%s\"", f->name);
			diag_hint(k->c, "add %s = ...", f->name);
		}
	return errors == k->c->errors ? table : NULL;
}

bool key_is(const struct toml_node *member, const char *name)
{
	return member->key_length == strlen(name) && strcmp(member->key, name) == 0;
}
