/*
 * A toolchain's profile keeps the visible part of search paths such as PKG_CONFIG_PATH. Without the
 * rest, a build can succeed with another library than on the host. The plan does not depend on
 * this.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/features/packages/packages.h"
#include "compiler/lower/tools.h"
#include "executor/lib/host/installation.h"

static bool is_added(struct compiler *c, const char *key, const char *name, const char *path)
{
	json_t *element;
	size_t i;

	FOR_SETTINGS (s, c, key)
		json_array_foreach (s->value, i, element)
			if (strcmp(s->name, name) == 0 &&
			    strcmp(on_host(c, json_string_value(element)), path) == 0)
				return true;
	return false;
}

static bool holds_grant(struct compiler *c, const char *path)
{
	for (size_t i = 0; i < c->places.count; i++)
		if (path_within(c->places.items[i].name, path))
			return true;
	return false;
}

static void give_hint(struct compiler *c, const char *name, const char *real)
{
	const char *template = template_for(c, real);
	AUTO_FREE char *quoted =
		json_dumps(json_string(template), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	const char *line = arena_format(&c->arena, "ro = [%s]", quoted);

	if (shows_host(grant_showing(c, template)) || holds_grant(c, real)) {
		line = arena_format(&c->arena, "environ.merge.%s = [%s]", name, quoted);
	} else if (is_shared_directory(c->variables, real) || touches_secrets(c->variables, real)) {
		diag_hint(c, "grant the part of it that the build needs");
		return;
	}
	diag_hint(c, "add %s to a profile", line);
	diag_offer_grant(c, line);
}

static void check_element(struct compiler *c, const char *name, const char *element)
{
	bool is_absolute = element[0] == '/';
	const char *real = real_path(
		c, is_absolute ? element
			       : arena_format(&c->arena, "%s/%s", on_host(c, "{target}"), element));

	if (!real || is_added(c, "environ.merge", name, real) ||
	    is_added(c, "environ.prepend", name, real))
		return;
	if (is_absolute && (shows_host(grant_showing(c, template_for(c, real))) ||
			    shows_host(grant_showing(c, template_literal(c, element)))))
		return;
	diag_warning(c, NOWHERE,
		     "%s loses %s inside, so a build may find other files than on the host", name,
		     element);
	give_hint(c, name, real);
}

/* For PATH, the programs themselves are compared. A profile of the user's has asked for the cut. */
void announce_cut_search_paths(struct compiler *c)
{
	FOR_SETTINGS (s, c, "environ.sanitise") {
		bool is_built_in = json_string_value(json_array_get(s->from, 0))[0] == '@';
		const char *value = strcmp(s->name, "PATH") != 0 ? getenv(s->name) : NULL;
		AUTO_FREE char *list = value && is_built_in ? format("%s", value) : NULL;

		for (char *rest = list, *element; (element = strsep(&rest, ":"));)
			if (*element)
				check_element(c, s->name, element);
	}
}
