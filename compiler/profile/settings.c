/* How lowering reads the resolved settings. */
#include <string.h>

#include "compiler/profile/diag.h"
#include "compiler/profile/settings.h"

const struct setting *settings(struct compiler *c, const char *key)
{
	return map_get(&c->settings, key);
}

const char *setting_text(struct compiler *c, const char *key)
{
	const struct setting *first = settings(c, key);

	return first ? json_string_value(first->value) : NULL;
}

const struct setting *setting_with(struct compiler *c, const char *key, const char *value)
{
	FOR_SETTINGS (s, c, key)
		if (json_is_string(s->value) && strcmp(json_string_value(s->value), value) == 0)
			return s;
	return NULL;
}

json_t *askers(struct compiler *c, const char *key)
{
	return map_get(&c->askers, key);
}

json_t *from_union(const json_t *a, const json_t *b)
{
	json_t *both = json_array();
	size_t i = 0, j = 0;

	while (i < json_array_size(a) || j < json_array_size(b)) {
		json_t *left = json_array_get(a, i), *right = json_array_get(b, j);
		int order = left && right
				    ? strcmp(json_string_value(left), json_string_value(right))
			    : left ? -1
				   : 1;

		json_array_append(both, order <= 0 ? left : right);
		i += order <= 0;
		j += order >= 0;
	}
	return both;
}

json_t *from_snug(void)
{
	return json_pack("[s]", "snug");
}

bool may_pin(struct compiler *c, struct location at, const char *what)
{
	if (!c->request.portable)
		return true;
	diag_error(c, at, "%s cannot go into a portable plan: only this host knows it", what);
	diag_hint(c, "leave out --portable, or use a path below {home} or {target}");
	return false;
}
