/* The type checker: turns one profile's table into its settings. It does not look at the host. */
#include <string.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"

struct walk {
	struct checker checker;
	struct setting **end;
	const struct toml_node *all_optional; /* the value of `optional = true` */
};

static bool is_list(const struct key *key)
{
	return key->shape == SHAPE_LIST || key->shape == SHAPE_LIST_OR_ALL;
}

/* For a list, `node` is one of its items, which have no key, or the list itself if it is empty. */
static void add(struct walk *w, const struct key *key, const struct toml_node *node,
		const char *name)
{
	bool is_empty_list = is_list(key) && node->key;
	struct setting *setting = arena_alloc(&w->checker.c->arena, sizeof(*setting));

	*setting = (struct setting){ key, name, .at = name ? node->key_at : node->at };
	w->checker.setting = setting;
	if (!is_empty_list) {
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
	} else if (key->shape == SHAPE_LIST_OR_ALL && node->type == TOML_BOOL) {
		w->all_optional = node->boolean ? node : NULL;
	} else if (is_list(key)) {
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

void check_profile(struct compiler *c, struct profile *profile)
{
	struct walk walk = { { .c = c, .declared = json_object() }, .end = &profile->settings };
	size_t errors = c->errors;

	if (expect_type(&walk.checker, profile->table, TOML_TABLE, "a table, [profile.NAME]"))
		check_table(&walk, profile->table, "");
	if (errors == c->errors)
		mark_optional(c, profile, walk.all_optional);
	for (const struct setting *s = profile->settings; s; s = s->next)
		if (strcmp(s->key->name, "description") == 0)
			profile->description = json_string_value(s->value);
	profile->broken = errors != c->errors;
}
