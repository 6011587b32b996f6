/* Collects what is asked for at each path, and decides which mount goes there. */
#include "compiler/lower/grants.h"

#include <stdlib.h>
#include <string.h>

#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"

bool grant_is(const struct grant *grant, const char *kind)
{
	return grant && grant->kind && strcmp(grant->kind, kind) == 0;
}

bool shows_host(const struct grant *grant)
{
	return grant && grant->kind && kind_shows_host(kind_named(grant->kind));
}

bool is_restriction(const struct grant *grant)
{
	return grant && grant->kind && kind_restricts(kind_named(grant->kind));
}

const char *grant_source(struct compiler *c, const struct grant *grant)
{
	return on_host(c, grant->source ? grant->source : grant->at);
}

void grant_add(struct compiler *c, const struct grant *grant)
{
	const char *path = on_host(c, grant->at);
	struct place *place = map_get(&c->places, path);
	struct grant *copy = arena_alloc(&c->arena, sizeof(*copy));

	if (!place) {
		place = arena_alloc(&c->arena, sizeof(*place));
		place->path = path;
		map_put(&c->arena, &c->places, path, place);
	}
	*copy = *grant;
	copy->rival = place->rivals;
	place->rivals = copy;
}

/* Whether it may share a path with another kind. The kind of higher rank is then mounted. */
static bool can_meet(const struct grant *grant)
{
	return grant_is(grant, "dir") || grant_is(grant, "tmpfs") || grant_is(grant, "cache") ||
	       (shows_host(grant) && !grant_is(grant, "dev"));
}

static bool outranks(const struct grant *grant, const struct grant *other)
{
	return kind_outranks(kind_named(grant->kind), kind_named(other->kind));
}

/* Why two mounts cannot meet at one path, or NULL. */
static const char *clash(struct compiler *c, const struct grant *a, const struct grant *b)
{
	bool same = grant_is(a, b->kind);

	if (!same && (!can_meet(a) || !can_meet(b)))
		return "two different things";
	if (!same && (grant_is(a, "overlay") || grant_is(b, "overlay")) &&
	    (grant_is(a, "staged") || grant_is(b, "staged")))
		return "changes that are both thrown away and kept for review";
	if (((shows_host(a) && shows_host(b)) || grant_is(a, "symlink")) &&
	    strcmp(grant_source(c, a), grant_source(c, b)) != 0)
		return "two different sources";
	return grant_is(a, "file") && !json_equal(a->more, b->more) ? "two different texts" : NULL;
}

static const char *asker(const struct grant *grant)
{
	return json_string_value(json_array_get(grant->from, 0));
}

static void report_clash(struct compiler *c, const struct grant *a, const struct grant *b,
			 const char *why)
{
	diag_error(c, a->where, "%s and %s ask for %s at %s", asker(a), asker(b), why, a->at);
	diag_hint(c, "no profile outranks another: make them agree, or select only one");
	diag_note(c, b->where, "%s asks for it here, as %s", asker(b), b->kind);
}

/*
 * Merges two grants for one path. It keeps the spelling that sorts last, which is the most
 * portable: "{target}/x" over "{home}/app/x" over "/home/you/app/x".
 */
static void join(struct grant *winner, const struct grant *other)
{
	const char *at = winner->kind && strcmp(winner->at, other->at) > 0 ? winner->at : other->at;
	bool optional = other->optional && (!winner->kind || winner->optional);

	/* Only a grant of the host's path decides whether that path may be absent. */
	if (winner->kind && shows_host(winner) != shows_host(other))
		optional = shows_host(winner) ? winner->optional : other->optional;
	if (grant_is(winner, other->kind))
		winner->from = from_union(winner->from, other->from);
	else if (!winner->kind || outranks(other, winner))
		*winner = *other;
	winner->at = at;
	winner->optional = optional;
}

struct verdict place_decide(struct compiler *c, const struct place *place, bool report)
{
	struct verdict v = { 0 };
	const struct grant *weak = NULL;

	for (const struct grant *g = place->rivals; g; g = g->rival) {
		const char *why;

		if (!g->kind)
			continue;
		if (is_restriction(g)) {
			join(&v.restriction, g);
		} else if (g->weak) {
			if (!weak || (can_meet(weak) && can_meet(g) && outranks(g, weak)))
				weak = g;
		} else if ((why = v.mount.kind ? clash(c, &v.mount, g) : NULL)) {
			if (report)
				report_clash(c, &v.mount, g, why);
		} else {
			join(&v.mount, g);
		}
	}
	if (!v.mount.kind && weak)
		v.mount = *weak;
	if (grant_is(&v.restriction, "hide")) {
		v.mount.kind = NULL;
	} else if (grant_is(&v.restriction, "protect") && shows_host(&v.mount)) {
		v.mount.kind = "ro";
		v.mount.more = NULL;
		v.mount.from = from_union(v.mount.from, v.restriction.from);
		v.restriction.kind = NULL;
	} else if (grant_is(&v.mount, "symlink")) {
		v.restriction.kind = NULL;
	}
	return v;
}

static const struct grant *deepest(struct compiler *c, const char *path, size_t length,
				   bool content)
{
	for (; length > 0; length--) {
		const struct place *place = path[length] && path[length] != '/'
						    ? NULL
						    : map_get_prefix(&c->places, path, length);
		struct verdict v;
		bool restricted;

		if (!place)
			continue;
		v = place_decide(c, place, false);
		restricted = grant_is(&v.restriction, "hide") ||
			     (grant_is(&v.restriction, "protect") && !content);
		if (restricted || v.mount.kind)
			return memcpy(arena_alloc(&c->arena, sizeof(v.mount)),
				      restricted ? &v.restriction : &v.mount, sizeof(v.mount));
	}
	return NULL;
}

const struct grant *grant_deciding(struct compiler *c, const char *path)
{
	path = on_host(c, path);
	return deepest(c, path, strlen(path), false);
}

const struct grant *grant_showing(struct compiler *c, const char *path)
{
	path = on_host(c, path);
	return deepest(c, path, strlen(path), true);
}

const struct grant *grant_above(struct compiler *c, const char *path, bool content)
{
	return deepest(c, path, strlen(path) - 1, content);
}

json_t *writable_paths(struct compiler *c)
{
	json_t *set = json_pack("{sb}", variable(c->variables, "target"), 1);

	for (size_t i = 0; i < c->places.count; i++) {
		const struct place *place = c->places.items[i].value;

		for (const struct grant *g = place->rivals; g; g = g->rival) {
			AUTO_FREE char *real = NULL;

			if (!grant_is(g, "rw") && !grant_is(g, "staged"))
				continue;
			real = realpath(grant_source(c, g), NULL);
			json_object_set_nocheck(set, real ? real : grant_source(c, g), json_true());
		}
	}
	return set;
}
