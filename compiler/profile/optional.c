/* `optional`: which of a profile's paths may be absent. */
#include <string.h>

#include "compiler/profile/keys.h"

static bool is_key(const struct setting *setting, const char *name)
{
	return strcmp(setting->key->name, name) == 0;
}

/* The setting's value if that is a path, or else the member of it that has this name. */
static const char *path_of(const struct setting *setting, const char *member)
{
	const struct type *type = setting->key->type;

	if (type->read == read_path || type->read == read_path_pattern)
		return json_string_value(setting->value);
	return json_string_value(json_object_get(setting->value, member));
}

/* `listed` maps each path of `optional` to whether a setting has it. */
static void mark_if_listed(struct compiler *c, struct setting *setting, const char *member,
			   json_t *listed)
{
	const char *path = path_of(setting, member);

	if (!path)
		return;
	path = without_final_stars(c, path);
	if (!json_object_get(listed, path))
		return;
	json_object_set(listed, path, json_true());
	setting->optional = true;
}

static void mark_listed(struct compiler *c, struct profile *profile)
{
	json_t *listed = json_object();

	for (const struct setting *s = profile->settings; s; s = s->next)
		if (is_key(s, "optional") && s->value)
			json_object_set(listed, without_final_stars(c, path_of(s, "")),
					json_false());
	if (json_object_size(listed) == 0)
		return;
	for (struct setting *s = profile->settings; s; s = s->next)
		if (!is_key(s, "optional")) {
			mark_if_listed(c, s, "source", listed);
			mark_if_listed(c, s, "at", listed);
		}
	for (const struct setting *s = profile->settings; s; s = s->next) {
		if (!is_key(s, "optional") || !s->value ||
		    json_is_true(json_object_get(listed, without_final_stars(c, path_of(s, "")))))
			continue;
		diag_error(c, s->at, "%s is optional, but this profile does not grant it",
			   path_of(s, ""));
		diag_hint(c, "`optional` grants nothing: list the path under `ro` or `rw` too");
	}
}

/*
 * The path by which `optional = true` names a setting, or NULL. Every host has /usr and the target.
 * An optional restriction is skipped where it fails, so only a `protect` that is also watched
 * becomes optional.
 */
static const char *path_if_included(const struct setting *s, const json_t *watched)
{
	const char *path = path_of(s, "source") ? path_of(s, "source") : path_of(s, "at");

	if (!path || strcmp(path, "/usr") == 0 || strcmp(path, "{target}") == 0)
		return NULL;
	if (s->key->type->names_host_file)
		return path;
	return is_key(s, "protect") && json_object_get(watched, path) ? path : NULL;
}

/* The paths are also listed, so that `snugc profile --json` has one form for both spellings. */
static void mark_all(struct compiler *c, struct profile *profile, struct location at)
{
	struct setting *list = NULL, **end = &list, **last = &profile->settings;
	json_t *watched = json_object();

	for (const struct setting *s = profile->settings; s; s = s->next)
		if (is_key(s, "watch") && s->value)
			json_object_set(watched, path_of(s, ""), json_true());
	for (; *last; last = &(*last)->next) {
		const char *path = path_if_included(*last, watched);

		if (!path)
			continue;
		(*last)->optional = true;
		*end = arena_alloc(&c->arena, sizeof(**end));
		**end = (struct setting){ key_find("optional"), .value = json_string(path),
					  .at = at };
		end = &(*end)->next;
	}
	*last = list;
}

void mark_optional(struct compiler *c, struct profile *profile, const struct toml_node *all)
{
	if (all)
		mark_all(c, profile, all->at);
	else
		mark_listed(c, profile);
}
