/* To git inside, a file of the target that a mount covers looks emptied or deleted. */
#include <stdlib.h>

#include "compiler/lower/grants.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static bool mount_covers(struct compiler *c, const json_t *entry, const char *target)
{
	const char *rest =
		is_cover(entry) ? path_within(on_host(c, text(entry, "at")), target) : NULL;

	return rest && *rest;
}

/* A portable plan's target may turn out to lie wherever a pattern leads. */
static bool pattern_may_cover(struct compiler *c, const struct grant *g, const char *target)
{
	AUTO_FREE char *pattern = pattern_expand(c->variables, g->at);

	return grant_is(g, "hide") && (c->request.portable || pattern_leads_below(pattern, target));
}

/* What git tracks changes from run to run, so the helper asks at launch. */
void notice_covered_files(struct compiler *c)
{
	const char *target = variable(c->variables, "target");
	json_t *from = NULL, *entry;

	FOR_EACH (entry, member(c->plan, "mounts"))
		if (mount_covers(c, entry, target) && !json_equal(from, member(entry, "from")))
			from = from_union(from, member(entry, "from"));
	for (size_t i = 0; i < c->patterns.count; i++) {
		const struct grant *g = c->patterns.items[i].value;

		if (pattern_may_cover(c, g, target))
			from = from_union(from, g->from);
	}
	if (from)
		plan_add(c, "services", json_pack("{ss}", "helper", "tracked"), from);
}
