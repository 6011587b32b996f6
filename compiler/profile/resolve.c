/*
 * Joins the selected profiles into one set of settings. Profiles are taken in the order of their
 * names and values are sorted, so the order of a selection and its repetitions leave no trace.
 */
#include <string.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "compiler/profile/resolve.h"
#include "compiler/profile/settings.h"

#define DEEPEST_INCLUDE 128

void unknown_profile(struct compiler *c, struct location at, const char *name)
{
	struct guess guess = { .word = name };

	diag_error(c, at, "there is no profile \"%s\"", name);
	if (diag_full(c))
		return;
	if (strcmp(name, PROJECT_PROFILE) == 0) {
		diag_hint(c, "that is a project's set-up, and this one has none; run `snugc init`");
		return;
	}
	load_every_builtin(c);
	for (size_t i = 0; i < c->profiles.count; i++)
		guess_offer(&guess, c->profiles.items[i].name);
	guess_hint(c, &guess, "`snugc profile list` shows those that there are");
}

/* The includes that led to a profile, innermost first. */
struct trail {
	const struct profile *profile;
	struct location included_at;
	const struct trail *outer;
	size_t depth;
};

static void report_cycle(struct compiler *c, const struct trail *trail, struct location at,
			 const struct profile *again)
{
	const char *cycle = again->name;
	struct location first = at;

	for (; trail && !diag_full(c); trail = trail->outer) {
		cycle = arena_format(&c->arena, "%s -> %s", trail->profile->name, cycle);
		if (trail->profile == again)
			break;
		first = trail->included_at;
	}
	diag_error(c, at, "these includes form a cycle: %s", cycle);
	diag_hint(c, "move what they share into a third profile");
	if (first.text != at.text)
		diag_note(c, first, "the cycle starts here");
}

static void select_profile(struct compiler *c, const char *name, struct location at,
			   const struct trail *outer)
{
	struct profile *profile = profile_find(c, name);
	struct trail trail = { profile, at, outer, outer ? outer->depth + 1 : 0 };

	if (!profile) {
		if (!c->unread || name[0] == '@')
			unknown_profile(c, at, name);
	} else if (profile->state == VISITING) {
		report_cycle(c, outer, at, profile);
	} else if (profile->state == UNVISITED && trail.depth > DEEPEST_INCLUDE) {
		diag_error(c, at, "includes nest past the limit of %d", DEEPEST_INCLUDE);
		diag_hint(c, "include these profiles side by side");
	} else if (profile->state == UNVISITED) {
		profile->state = VISITING;
		for (const struct setting *s = profile->settings; s; s = s->next)
			if (s->value && strcmp(s->key->name, "include") == 0)
				select_profile(c, json_string_value(s->value), s->at, &trail);
		profile->state = VISITED;
		map_put(&c->arena, &c->selected, profile->name, profile);
	}
}

static void select_all(struct compiler *c)
{
	struct location nowhere = NOWHERE;
	struct map names = { 0 };
	json_t *name;
	size_t index;

	if (!c->request.no_defaults)
		json_array_foreach (c->defaults, index, name)
			map_put(&c->arena, &names, json_string_value(name), &c->defaults_at);
	json_array_foreach (c->request.profiles, index, name)
		map_put(&c->arena, &names, json_string_value(name), &nowhere);
	map_sort(&names);
	c->chosen = json_array();
	for (size_t i = 0; i < names.count; i++) {
		json_array_append_new(c->chosen, json_string_nocheck(names.items[i].name));
		select_profile(c, names.items[i].name, *(struct location *)names.items[i].value,
			       NULL);
	}
	map_sort(&c->selected);
}

static void append_once(json_t *from, const char *name)
{
	const char *last = json_string_value(json_array_get(from, json_array_size(from) - 1));

	if (!last || strcmp(last, name) != 0)
		json_array_append_new(from, json_string(name));
}

/* Equal for settings that say the same, and sorted by key, then name, then value. */
static const char *identity_of(struct compiler *c, const struct setting *s)
{
	const json_t *at = json_object_size(s->value) == 1 ? json_object_get(s->value, "at") : NULL;
	const char *plain = json_string_value(at ? at : s->value);
	size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_COMPACT;
	size_t size = plain ? 0 : json_dumpb(s->value, NULL, 0, flags);
	char *dumped = plain ? NULL : arena_alloc(&c->arena, size + 1);

	if (dumped)
		json_dumpb(s->value, dumped, size, flags);
	return arena_format(&c->arena, "%s\t%s\t%d%s", s->key->name, s->name ? s->name : "", !plain,
			    plain ? plain : dumped);
}

static void gather(struct compiler *c, const struct profile *profile, struct map *distinct)
{
	for (const struct setting *s = profile->settings; s; s = s->next) {
		const char *identity = s->value ? identity_of(c, s) : NULL;
		struct setting *joined = identity ? map_get(distinct, identity) : NULL;

		if (!map_get(&c->askers, s->key->name))
			map_put(&c->arena, &c->askers, s->key->name, json_array());
		append_once(map_get(&c->askers, s->key->name), profile->name);
		if (s->names_parent && strcmp(s->key->name, "optional") != 0)
			may_pin(c, s->at, "{target_parent}");
		if (!identity)
			continue;
		if (!joined) {
			joined = arena_alloc(&c->arena, sizeof(*joined));
			*joined = *s;
			joined->from = json_array();
			map_put(&c->arena, distinct, identity, joined);
		}
		joined->optional &= s->optional;
		append_once(joined->from, profile->name);
	}
}

static json_int_t rank(const struct setting *s)
{
	const char *const *words = s->key->type->words;
	json_int_t position = 0;

	if (!words)
		return json_integer_value(s->value);
	while (strcmp(words[position], json_string_value(s->value)) != 0)
		position++;
	return position;
}

static const char *first_asker(const struct setting *s)
{
	return json_string_value(json_array_get(s->from, 0));
}

void report_disagreement(struct compiler *c, const struct setting *a, const struct setting *b,
			 const char *what)
{
	diag_error(c, b->at, "%s and %s disagree on %s", first_asker(a), first_asker(b), what);
	diag_hint(c, "no profile outranks another: make them agree, or select only one");
	diag_note(c, a->at, "%s says this", first_asker(a));
}

/* Chooses between two different values for one key and name, by the key's rule. */
static struct setting *merge_values(struct compiler *c, struct setting *a, struct setting *b)
{
	if (a->key->rule != RULE_AGREE)
		return (rank(b) > rank(a)) == (a->key->rule == RULE_WIDEST) ? b : a;
	report_disagreement(c, a, b,
			    arena_format(&c->arena, "%s%s%s", a->key->name, a->name ? "." : "",
					 a->name ? a->name : ""));
	return a;
}

void resolve(struct compiler *c)
{
	struct map distinct = { 0 };

	select_all(c);
	for (size_t i = 0; i < c->selected.count; i++)
		gather(c, c->selected.items[i].value, &distinct);
	map_sort(&distinct);
	for (size_t i = distinct.count; i-- > 0;) {
		struct setting *s = distinct.items[i].value;
		struct setting *later = map_get(&c->settings, s->key->name);

		if (later && s->key->rule != RULE_UNION &&
		    (!s->name || strcmp(s->name, later->name) == 0)) {
			s = merge_values(c, s, later);
			later = later->next;
		}
		s->next = later;
		map_put(&c->arena, &c->settings, s->key->name, s);
	}
}
