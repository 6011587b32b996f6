#include "compiler/cli/outdated.h"

#include <string.h>

#include "compiler/lower/compile.h"
#include "compiler/profile/load.h"

#define MOST_NAMED 6

/* The rows of the plan's frame name no profile. */
static bool is_from_snug(const struct row *row)
{
	static const char *const frame[] = { "never granted", "no target at", "no target in",
					     NULL };
	json_t *name;

	if (!row)
		return true;
	FOR_EACH (name, fact_from(&row->fact))
		if (!json_is_string(name) || (!builtin_text(json_string_value(name)) &&
					      strcmp(json_string_value(name), "snug") != 0))
			return false;
	return fact_from(&row->fact) || frame[index_of(row->fact.kind, frame)];
}

enum staleness staleness_of(const struct diff *diff)
{
	FOR_ITEMS (change, diff->changes, diff->count)
		if (!is_from_snug(change->before) || !is_from_snug(change->after))
			return STALE_OTHERWISE;
	if (diff->totals[WIDENS] == 0 && diff->totals[NARROWS] > 0)
		return STALE_BY_PROTECTIONS;
	return diff->count > 0 ? STALE_BY_BUILT_INS : STALE_OTHERWISE;
}

static bool has_own_profile(const json_t *plan)
{
	json_t *name;

	FOR_EACH (name, member(plan, "profiles"))
		if (!builtin_text(json_string_value(name)))
			return true;
	return false;
}

static bool is_new_protection(const struct change *change)
{
	return change->verdict == NARROWS && !change->before &&
	       change->after->fact.effect == EFFECT_RESTRICTION && is_from_snug(change->after);
}

/* A profile can lift any other protection, and a plan does not say whether one has. */
static bool is_in_every_plan(const struct row *row)
{
	return !fact_from(&row->fact);
}

/* Which of a profile's mounts a pinned plan has depends on its host. */
static bool depends_on_host(const json_t *plan, const struct row *row)
{
	return member(plan, "pinned") && row->node && !path_within(row->node->at, "/proc");
}

char *missing_protections(json_t *plan)
{
	json_t *today = compile_built_ins(member(plan, "profiles"), "", NULL, true);
	json_auto_t *missing = json_array(), *of_profiles = json_array();
	bool is_exact = !has_own_profile(plan), is_older = number(plan, "snug_plan") < PLAN_FORMAT;
	char *sentence = NULL;
	struct diff *diff;

	if (!today)
		return NULL;
	diff = diff_new(plan, today);
	FOR_ITEMS (change, diff->changes, diff->count) {
		const struct row *row = change->after;

		if (!is_new_protection(change) || depends_on_host(plan, row) ||
		    !(is_exact || is_older || is_in_every_plan(row)))
			continue;
		append(is_in_every_plan(row) || array_has(fact_from(&row->fact), "snug")
			       ? missing
			       : of_profiles,
		       output_string(change_phrase(diff, change)));
	}
	json_array_extend(missing, of_profiles);
	if (json_array_size(missing) > 0)
		sentence =
			format("Compiled by this snugc%s, it would gain protections: %s. "
			       "`snugc check` shows all that would change.",
			       is_exact || !is_older ? "" : ", and unless its profiles lift them",
			       report_series(diff->after, missing, MOST_NAMED));
	diff_free(diff);
	return sentence;
}
