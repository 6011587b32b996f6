/* `keep`: gives an overlay that another key asked for a store, in place of its throw-away layer. */
#include <string.h>
#include <unistd.h>

#include "compiler/features/keep/keep.h"
#include "compiler/lower/grants.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* snugx holds a lock for each, in the queue of a socket. */
enum { MOST_LAYERS = 128 };

static bool is_in_target(struct compiler *c, const char *at)
{
	return path_within(on_host(c, at), variable(c->variables, "target"));
}

static bool host_has(struct compiler *c, const struct grant *grant)
{
	return !c->request.portable && access(grant_source(c, grant), F_OK) == 0;
}

/* A directory that the host lacks is made for the sandbox, but not in one of the host's. */
static bool can_last(struct compiler *c, const struct setting *s, const struct grant *overlay)
{
	const struct grant *above = grant_above(c, on_host(c, overlay->at), true);

	if (is_in_target(c, overlay->at))
		return false;
	return host_has(c, overlay) || (!s->optional && !(shows_host(above) && host_has(c, above)));
}

/* Only that part of a wider overlay is to last, so it gets an overlay of its own. */
static void split_off(struct compiler *c, const struct setting *s, const struct grant *wider)
{
	struct grant part = { "overlay", json_string_value(s->value), .more = tmpfs_size(c),
			      .optional = true };
	const char *rest = path_within(on_host(c, part.at), on_host(c, wider->at));

	if (wider->source)
		part.source =
			arena_format(&c->arena, "%s%s", wider->source, template_literal(c, rest));
	if (*rest && can_last(c, s, &part))
		grant_setting(c, s, part);
}

static void check_own_setting(struct compiler *c, const struct setting *s,
			      const struct grant *grant)
{
	const char *at = json_string_value(s->value);

	if (is_in_target(c, at)) {
		diag_error(c, s->at, "`keep` cannot name %s, which is in the target", at);
		diag_hint(c, "to keep changes to the project aside, use @target-review");
	} else if (!grant_is(grant, "overlay")) {
		diag_warning(c, s->at, "%s is not kept: no selected profile has an overlay there",
			     at);
		diag_hint(c, "list it under `overlay` too");
	}
}

void lower_keep(struct compiler *c)
{
	FOR_SETTINGS (s, c, "keep") {
		const char *at = json_string_value(s->value);
		const struct grant *grant = grant_deciding(c, at);

		if (!check_no_wildcard(c, s, at))
			continue;
		/* A built-in lists the caches of every toolchain, selected or not. */
		if (s->at.file[0] != '@')
			check_own_setting(c, s, grant);
		if (grant_is(grant, "overlay"))
			split_off(c, s, grant);
	}
}

static void give_store(struct compiler *c, json_t *mount, const struct setting *s)
{
	json_object_set_new(mount, "store", json_string(store_for(c, "layers", text(mount, "at"))));
	/* Naming the service makes snugx wait for its lock before it mounts. */
	json_object_set_new(mount, "service", json_string("layers"));
	json_object_set_new(mount, "from", from_union(member(mount, "from"), s->from));
}

void lower_layers(struct compiler *c)
{
	struct map kept = { 0 };
	json_t *mount, *from = NULL;
	size_t count = 0;

	FOR_SETTINGS (s, c, "keep")
		map_put(&c->arena, &kept, on_host(c, json_string_value(s->value)), (void *)s);
	FOR_EACH (mount, kept.count ? member(c->plan, "mounts") : NULL) {
		struct grant overlay = { text(mount, "kind"), text(mount, "at"),
					 .source = text(mount, "source") };
		const struct setting *s = map_get(&kept, on_host(c, overlay.at));

		if (!s || !grant_is(&overlay, "overlay") || !can_last(c, s, &overlay))
			continue;
		give_store(c, mount, s);
		from = from_union(from, s->from);
		if (count++ == MOST_LAYERS) {
			diag_error(c, s->at, "this is past the limit of %d kept overlays",
				   MOST_LAYERS);
			diag_hint(c, "keep a common parent instead");
		}
	}
	if (from)
		plan_add(c, "services", json_pack("{ss}", "helper", "layers"), from);
}
