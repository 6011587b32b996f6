/* `ro_installed`: the public files of a tool, for the hosts that have that tool. */
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "compiler/lower/grants.h"
#include "executor/lib/util/json.h"

static bool is_plainly_readable(const struct grant *grant)
{
	return grant_is(grant, "ro") && !grant->source;
}

/* A profile that hides the path, changes it, or puts something of its own there has its way. */
static bool is_left_to_system(struct compiler *c, const char *path)
{
	const struct grant *deciding = grant_showing(c, path);

	if (deciding && !is_plainly_readable(deciding))
		return false;
	for (size_t i = 0; i < c->places.count; i++) {
		const struct place *place = c->places.items[i].value;

		for (const struct grant *g = place->rivals; g && path_within(place->path, path);
		     g = g->rival)
			if (g->kind && !is_restriction(g) && (!shows_host(g) || g->source))
				return false;
	}
	return true;
}

static void grant_installed(struct compiler *c, const struct setting *s, const char *path)
{
	const char *at = template_literal(c, arena_format(&c->arena, "%s", path));

	if (fits_in_plan(path, false) && !path_within(path, "/etc/snug") &&
	    is_left_to_system(c, at))
		grant_add(c, &(struct grant){ "ro", at, .from = s->from, .optional = true,
					      .weak = true });
}

/* Most patterns are for names in /etc, which `listings` lets them read just once. */
static json_t *candidates(const char *pattern, json_t *listings)
{
	const char *name = strrchr(pattern, '/') + 1;
	AUTO_FREE char *wider = format("%.*s%s", (int)(name - pattern), pattern,
				       strchr(name, '*') && *name != '.' ? "*" : name);
	json_t *paths = member(listings, wider);
	glob_t matches;

	if (paths)
		return paths;
	paths = json_array();
	if (glob(wider, 0, NULL, &matches) == 0)
		FOR_ITEMS (path, matches.gl_pathv, matches.gl_pathc)
			append(paths, json_string_nocheck(*path));
	globfree(&matches);
	json_object_set_new(listings, wider, paths);
	return paths;
}

static void grant_matches(struct compiler *c, const struct setting *s, json_t *listings)
{
	const char *pattern = json_string_value(s->value);
	json_t *paths = candidates(pattern, listings), *path;

	FOR_EACH (path, paths)
		if (fnmatch(pattern, json_string_value(path), FNM_PATHNAME) == 0)
			grant_installed(c, s, json_string_value(path));
}

void lower_installed(struct compiler *c)
{
	json_auto_t *listings = json_object();

	FOR_SETTINGS (s, c, "ro_installed") {
		const char *pattern = json_string_value(s->value);

		if (!c->request.portable)
			grant_matches(c, s, listings);
		else if (!strchr(pattern, '*'))
			grant_installed(c, s, pattern);
	}
}
