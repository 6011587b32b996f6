/* The type checker: turns one profile's table into its settings. It does not look at the host. */
#include <string.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"

struct walk {
	struct checker checker;
	struct setting **end;
};

static void add(struct walk *w, const struct key *key, const struct toml_node *node,
		const char *name)
{
	struct setting *setting = arena_alloc(&w->checker.c->arena, sizeof(*setting));

	*setting = (struct setting){ key, name, .at = name ? node->key_at : node->at };
	w->checker.setting = setting;
	if (key->shape != SHAPE_LIST || node->key == NULL) {
		setting->value = key->type->read(&w->checker, node, key->type);
		if (!setting->value || json_is_false(setting->value))
			return;
	}
	*w->end = setting;
	w->end = &setting->next;
}

static void check_key(struct walk *w, const struct key *key, const struct toml_node *node)
{
	if (key->shape == SHAPE_ONE) {
		add(w, key, node, NULL);
	} else if (key->shape == SHAPE_LIST) {
		if (!expect_type(&w->checker, node, TOML_ARRAY, "a list"))
			return;
		if (!node->first)
			add(w, key, node, NULL);
		for (const struct toml_node *item = node->first; item; item = item->next)
			add(w, key, item, NULL);
	} else if (expect_type(&w->checker, node, TOML_TABLE, "a table of NAME = value")) {
		for (const struct toml_node *item = node->first; item; item = item->next)
			if (check_variable_name(&w->checker, item))
				add(w, key, item, item->key);
	}
}

static bool is_group(const char *name)
{
	size_t length = strlen(name);

	FOR_KEYS (key)
		if (strncmp(key->name, name, length) == 0 && key->name[length] == '.')
			return true;
	return false;
}

static void unknown_key(struct compiler *c, const struct toml_node *node, const char *group)
{
	struct guess guess = { .word = node->key };
	size_t skip = strlen(group);

	diag_error(c, node->key_at, "unknown key \"%s%s\"", group, node->key);
	for (const struct key *key = key_next(NULL); key && !diag_full(c); key = key_next(key)) {
		const char *rest = strncmp(key->name, group, skip) == 0 ? key->name + skip : "";

		guess_offer(&guess, arena_copy(&c->arena, rest, strcspn(rest, ".")));
		if (!*group && strchr(rest, '.') && strcmp(strchr(rest, '.') + 1, node->key) == 0)
			guess = (struct guess){ node->key, key->name, 0 };
	}
	guess_hint(c, &guess, "`snugc help keys` lists the keys");
}

/* `environ.types` governs its siblings wherever it stands, so it is read in a round before them. */
static void check_table(struct walk *w, const struct toml_node *table, const char *group)
{
	struct compiler *c = w->checker.c;

	for (int round = 0; round < 2; round++)
		for (const struct toml_node *node = table->first; node; node = node->next) {
			bool plain = strcspn(node->key, ".") == node->key_length;
			const char *name;

			if (key_is(node, "types") != (round == 0))
				continue;
			name = *group ? arena_format(&c->arena, "%s%s", group, node->key)
				      : node->key;
			if (plain && key_find(name))
				check_key(w, key_find(name), node);
			else if (!plain || !is_group(name))
				unknown_key(c, node, group);
			else if (expect_type(&w->checker, node, TOML_TABLE, "a table"))
				check_table(w, node, arena_format(&c->arena, "%s.", name));
		}
}

/* The paths by which `optional` can name a setting. */
static const char *path_of(const struct setting *setting, const char *member)
{
	if (setting->key->type->read == read_path)
		return json_string_value(setting->value);
	return json_string_value(json_object_get(setting->value, member));
}

static void mark_optional(struct compiler *c, struct profile *profile)
{
	static const char *const members[] = { "source", "at" };
	const struct key *optional = key_find("optional");
	json_t *used = json_object();

	for (struct setting *s = profile->settings; s; s = s->next)
		if (s->key == optional && s->value)
			json_object_set(used, json_string_value(s->value), json_false());
	for (struct setting *s = profile->settings; s; s = s->next)
		for (size_t i = 0; s->key != optional && i < ARRAY_LEN(members); i++)
			if (json_object_get(used, path_of(s, members[i]))) {
				json_object_set(used, path_of(s, members[i]), json_true());
				s->optional = true;
			}
	for (struct setting *s = profile->settings; s; s = s->next)
		if (s->key == optional && json_is_false(json_object_get(used, path_of(s, "")))) {
			diag_error(c, s->at, "%s is optional, but this profile does not grant it",
				   json_string_value(s->value));
			diag_hint(
				c,
				"`optional` grants nothing: list the path under `ro` or `rw` too");
		}
}

void check_profile(struct compiler *c, struct profile *profile)
{
	struct walk walk = { { .c = c, .declared = json_object() }, &profile->settings };
	size_t errors = c->errors;

	if (expect_type(&walk.checker, profile->table, TOML_TABLE, "a table, [profile.NAME]"))
		check_table(&walk, profile->table, "");
	if (errors == c->errors)
		mark_optional(c, profile);
	for (const struct setting *s = profile->settings; s; s = s->next)
		if (strcmp(s->key->name, "description") == 0)
			profile->description = json_string_value(s->value);
	profile->broken = errors != c->errors;
}
