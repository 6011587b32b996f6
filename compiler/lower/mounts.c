/* Writes the plan's mounts, once every feature has asked for its own. */
#include <stdlib.h>
#include <string.h>

#include "compiler/lower/grants.h"
#include "executor/lib/plan/plan.h"

/* A restriction that names a path of the host also holds where a grant shows it under another. */
static void follow_renamed_grants(struct compiler *c)
{
	size_t count = c->places.count;
	struct map by_source = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct verdict v = place_decide(c, c->places.items[i].value, false);
		struct grant *renamed;

		if (!shows_host(&v.mount) || !v.mount.source)
			continue;
		renamed = memcpy(arena_alloc(&c->arena, sizeof(*renamed)), &v.mount,
				 sizeof(*renamed));
		renamed->rival = map_get(&by_source, grant_source(c, renamed));
		map_put(&c->arena, &by_source, grant_source(c, renamed), renamed);
	}
	for (size_t i = 0; i < count && by_source.count; i++) {
		const char *path = c->places.items[i].name;
		struct grant copy = place_decide(c, c->places.items[i].value, false).restriction;

		for (size_t end = strlen(path); copy.kind && end > 0; end--) {
			const struct grant *g = path[end] && path[end] != '/'
							? NULL
							: map_get_prefix(&by_source, path, end);

			for (; g; g = g->rival) {
				copy.at = arena_format(&c->arena, "%s%s", g->at,
						       template_literal(c, path + end));
				grant_add(c, &copy);
			}
		}
	}
}

/* Whether it keeps a path of the host from what a writable grant around it would allow. */
static bool narrows(const struct grant *g)
{
	return is_restriction(g) || (!g->source && (grant_is(g, "ro") || grant_is(g, "overlay") ||
						    grant_is(g, "staged")));
}

static bool is_users_own(const struct grant *g)
{
	return g->where.file && g->where.file[0] != '@';
}

/* Notes each directory between `path`, which is expanded, and the template `above`. */
static void note_parents(struct compiler *c, struct map *pins, const char *above, const char *path,
			 json_t *from)
{
	const char *rest = *above ? path_within(path, on_host(c, above)) : path;

	for (size_t end = 1; *rest && rest[end]; end++) {
		const char *at;
		json_t *earlier;

		if (rest[end] != '/')
			continue;
		at = arena_format(&c->arena, "%s%s", above,
				  template_literal(c, arena_copy(&c->arena, rest, end)));
		earlier = map_get(pins, at);
		if (!json_equal(earlier, from))
			map_put(&c->arena, pins, at, from_union(earlier, from));
	}
}

/* The kernel lets a process in another mount namespace rename or remove a mount point. */
static void warn_of_nesting(struct compiler *c, const struct grant *kept)
{
	diag_warning(c, kept->where,
		     "with nesting allowed, the sandbox can rename or remove %s, which lies in a "
		     "writable grant",
		     kept->at);
	diag_hint(c, "if it does, later launches are refused; to prevent it, leave nesting out");
}

/* Were a parent renamed, what is restricted would turn up under a name that no profile covers. */
static void pin_parents(struct compiler *c)
{
	bool must_warn = syscalls_allowed(c, "nesting");
	struct map pins = { 0 };

	for (size_t i = 0; i < c->places.count && pins.count <= PLAN_MAX_MOUNTS; i++) {
		const char *path = c->places.items[i].name;
		struct verdict v = place_decide(c, c->places.items[i].value, false);
		const struct grant *kept = v.restriction.kind ? &v.restriction : &v.mount, *above;

		/* A portable plan's target may turn out to lie anywhere above such a path. */
		if (c->request.portable && is_restriction(kept) && is_users_own(kept) &&
		    !path_within(kept->at, "{target}"))
			note_parents(c, &pins, path_within(kept->at, "{home}") ? "{home}" : "",
				     path, kept->from);
		while (narrows(kept) && (above = grant_above(c, path, false)) &&
		       grant_is(above, "rw")) {
			/* No warning for @guard's paths: it watches them too. */
			if (must_warn && is_users_own(kept)) {
				warn_of_nesting(c, kept);
				must_warn = false;
			}
			note_parents(c, &pins, above->at, path, kept->from);
			path = on_host(c, above->at);
		}
	}
	for (size_t i = 0; i < pins.count; i++)
		grant_add(c, &(struct grant){ "pin", pins.items[i].name,
					      .from = pins.items[i].value });
}

static void check_target_is_seen(struct compiler *c)
{
	if (shows_host(grant_showing(c, "{target}")))
		return;
	diag_error(c, NOWHERE, "no profile makes the target visible");
	diag_hint(c, "add -p @target-rw, or -p @target-ro to keep it from being changed");
}

/* The grant among `sources` in which the real `path` lies, or NULL. */
static const struct grant *grant_holding(const struct map *sources, const char *path)
{
	AUTO_FREE char *resolved = realpath(path, NULL);
	const char *real = resolved ? resolved : path;
	const struct grant *g = NULL;

	for (size_t end = strlen(real); end > 0 && !g; end--)
		if (!real[end] || real[end] == '/')
			g = map_get_prefix(sources, real, end);
	return g;
}

static void warn_if_writable(struct compiler *c, const struct map *sources, const char *path,
			     const char *what)
{
	const struct grant *g = grant_holding(sources, path);
	AUTO_FREE char *real = g ? realpath(path, NULL) : NULL;

	if (!g)
		return;
	diag_warning(c, g->where, "this grant is writable and holds %s, %s", what,
		     real ? real : path);
	diag_hint(c, "through it a sandbox can steer later runs; grant less if you can");
}

static void warn_of_steering(struct compiler *c, const struct map *sources)
{
	AUTO_FREE char *programs = installed_path("bin");
	AUTO_FREE char *helpers = installed_path("libexec/snug");
	json_t *file;
	size_t index;

	if (!sources->count || c->request.portable || c->request.quiet)
		return;
	warn_if_writable(c, sources, on_host(c, "{state}"), "snug's state");
	warn_if_writable(c, sources, on_host(c, "{config}"), "snug's settings");
	warn_if_writable(c, sources, programs, "snug's programs");
	if (!grant_holding(sources, programs))
		warn_if_writable(c, sources, helpers, "snug's helpers");
	if (!grant_holding(sources, on_host(c, "{config}")))
		warn_if_writable(c, sources, on_host(c, "{config}/profiles.d"), "your profiles");
	json_array_foreach (c->profile_files, index, file)
		warn_if_writable(c, sources, json_string_value(file), "a profile");
}

static void write_entry(struct compiler *c, const struct grant *g)
{
	bool apart = g->source && (!shows_host(g) || strcmp(g->source, g->at) != 0);
	json_t *entry = json_pack("{ss ss ss*}", "at", g->at, "kind", g->kind, "source",
				  apart ? g->source : NULL);

	if (g->optional && (shows_host(g) || is_restriction(g)))
		json_object_set(entry, "optional", json_true());
	if (g->more)
		json_object_update(entry, g->more);
	plan_add(c, "mounts", entry, g->from);
}

/*
 * Removes a mount that was left out, so that those below it are checked against the host's
 * directory.
 */
static void drop_skipped_mount(struct compiler *c, const struct grant *mount)
{
	const struct place *place = map_get(&c->places, on_host(c, mount->at));

	for (struct grant *g = place->rivals; g && (mount->weak || mount->optional); g = g->rival)
		if (!is_restriction(g))
			g->kind = NULL;
}

static bool is_past_limit(struct compiler *c, size_t count)
{
	if (count <= PLAN_MAX_MOUNTS)
		return false;
	diag_error(c, NOWHERE, "the plan would be past the limit of 10,000 mounts");
	diag_hint(c, "grant a common parent instead");
	return true;
}

static void write_mount(struct compiler *c, struct grant *mount, struct map *writable)
{
	const struct grant *above =
		grant_is(mount, "tmpfs") ? grant_above(c, on_host(c, mount->at), false) : NULL;

	if (!mount->kind)
		return;
	if (!mount_point_exists(c, mount) || !fits_in_cache(c, mount)) {
		drop_skipped_mount(c, mount);
		return;
	}
	/* Compare templates, so that a home that lies in /tmp keeps a tmpfs of its own. */
	if (above && grant_is(above, "tmpfs") && path_within(mount->at, above->at))
		*mount = (struct grant){ "dir", mount->at, .from = mount->from };
	if (grant_is(mount, "rw"))
		map_put(&c->arena, writable, grant_source(c, mount),
			memcpy(arena_alloc(&c->arena, sizeof(*mount)), mount, sizeof(*mount)));
	write_entry(c, mount);
}

void lower_mounts(struct compiler *c)
{
	struct map spelled = { 0 }, writable = { 0 };

	/*
	 * Not every place becomes a mount. Refuse twice the limit now, before any file is examined.
	 */
	if (is_past_limit(c, c->places.count / 2))
		return;
	sources_check(c);
	follow_renamed_grants(c);
	pin_parents(c);
	for (size_t i = 0; i < c->places.count; i++) {
		struct verdict *v = arena_alloc(&c->arena, sizeof(*v));

		*v = place_decide(c, c->places.items[i].value, true);
		if (v->mount.kind || v->restriction.kind)
			map_put(&c->arena, &spelled,
				v->mount.kind ? v->mount.at : v->restriction.at, v);
	}
	map_sort(&spelled);
	for (size_t i = 0; i < spelled.count; i++) {
		struct verdict *v = spelled.items[i].value;

		write_mount(c, &v->mount, &writable);
		if (v->restriction.kind && !(v->mount.kind && grant_is(&v->restriction, "pin")))
			write_entry(c, &v->restriction);
	}
	if (!is_past_limit(c, json_array_size(json_object_get(c->plan, "mounts"))) && !c->errors)
		check_target_is_seen(c);
	warn_of_steering(c, &writable);
	notice_covered_files(c);
}
