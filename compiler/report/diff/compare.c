/* Pairs the rows of two reports, and judges those that differ. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/report/diff/diff.h"

void diff_add(struct diff *diff, struct change change)
{
	if (diff->count == diff->capacity) {
		diff->capacity = 2 * diff->capacity + 16;
		diff->changes = reallocarray(diff->changes, diff->capacity, sizeof(change));
		if (!diff->changes)
			die("out of memory");
	}
	diff->changes[diff->count++] = change;
	diff->totals[change.verdict]++;
}

void diff_revise(struct diff *diff, struct change *change, enum verdict verdict, const char *remark)
{
	diff->totals[change->verdict]--;
	diff->totals[verdict]++;
	change->verdict = verdict;
	change->remark = remark;
}

const char *diff_signer(const struct diff *diff, bool of_after)
{
	return text(diff->signatures[of_after], "key");
}

bool diff_changes_signer(const struct diff *diff)
{
	return diff_signer(diff, false) && diff_signer(diff, true) &&
	       strcmp(diff_signer(diff, false), diff_signer(diff, true)) != 0;
}

static enum verdict judge_changed(const struct fact *before, const struct fact *after)
{
	if (before->effect == EFFECT_NEUTRAL && after->effect == EFFECT_NEUTRAL)
		return NEITHER;
	return after->rank < before->rank ? NARROWS : WIDENS;
}

/* The host's own network holds every route, port and name that a private one can be given. */
static bool was_in_host_network(const struct diff *diff, const struct fact *fact)
{
	return text_is(json_object_get(diff->before->plan, "network"), "mode", "host") &&
	       fact->effect == EFFECT_GRANT &&
	       (fact->topic == TOPIC_NETWORK || text_is(fact->entry, "helper", "pasta"));
}

static bool is_implied(const struct diff *diff, const struct fact *fact, bool is_added)
{
	return (is_added && was_in_host_network(diff, fact)) ||
	       (fact->implied && fact->implied(is_added ? diff->before : diff->after, fact));
}

/* snugc writes each limit once. Of two, snugx may take the looser. */
static bool repeats_limit(const struct diff *diff, const struct fact *fact)
{
	json_t *limit;

	FOR_EACH (limit, member(diff->after->plan, "limits"))
		if (strcmp(fact->kind, "limit") == 0 && limit != fact->entry &&
		    text_is(limit, "name", fact->subject))
			return true;
	return false;
}

static void judge_fact(const struct diff *diff, struct change *change)
{
	bool is_added = !change->before;
	const struct fact *fact = is_added ? &change->after->fact : &change->before->fact;

	if (change->before && change->after) {
		change->verdict = judge_changed(fact, &change->after->fact);
	} else if (is_added && repeats_limit(diff, fact)) {
		change->verdict = WIDENS;
		change->remark = "is there twice";
	} else if (fact->effect == EFFECT_NEUTRAL) {
		change->verdict = NEITHER;
	} else if (is_implied(diff, fact, is_added)) {
		change->verdict = NEITHER;
		change->remark = "makes no difference";
	} else if (fact->effect == EFFECT_UNKNOWN) {
		change->verdict = WIDENS;
		change->remark = "its effect is unknown";
	} else {
		change->verdict = (fact->effect == EFFECT_GRANT) == is_added ? WIDENS : NARROWS;
	}
}

static void judge(struct diff *diff, const struct row *before, const struct row *after)
{
	struct change change = { .before = before, .after = after };

	assert(before || after);
	if (before ? before->node : after->node)
		judge_mount(diff, &change);
	else
		judge_fact(diff, &change);
	diff_add(diff, change);
}

/* All that a mount says, leaving out who asked for it. */
static const char *mount_identity(struct report *report, const struct node *node)
{
	json_t *bare = json_copy((json_t *)node->entry);
	const char *text;

	json_object_del(bare, "from");
	json_object_del(bare, "note");
	text = report_value(report, bare);
	json_decref(bare);
	return text;
}

/* Rows with one key are a pair. `exact` keys are equal only if nothing has changed. */
static const char *key_of(struct report *report, const struct row *row, bool exact)
{
	const struct fact *fact = &row->fact;
	const char *kind = row->node && !node_restricts(row->node) ? "" : fact->kind;
	const char *rest = "";

	if (exact)
		rest = row->node ? mount_identity(report, row->node)
				 : report_text(report, "%d %lld %s", (int)fact->effect,
					       (long long)fact->rank, fact->detail);
	return report_text(report, "%d %d %d %zu %zu %s%s%s", row->in_engine, (int)fact->topic,
			   row->node != NULL, strlen(kind), strlen(fact->subject), kind,
			   fact->subject, rest);
}

/* Each row of either plan is `done` once it is paired, or if it is not compared at all. */
struct pairing {
	struct diff *diff;
	bool *before_done, *after_done;
};

static void pair_up(const struct pairing *pairing, bool exact)
{
	struct report *before = pairing->diff->before, *after = pairing->diff->after;
	json_t *waiting = json_object();

	for (size_t i = before->row_count; i-- > 0;) {
		const char *key;

		if (pairing->before_done[i])
			continue;
		key = key_of(before, &before->rows[i], exact);
		if (!json_object_get(waiting, key))
			json_object_set_new_nocheck(waiting, key, json_array());
		json_array_append_new(json_object_get(waiting, key), json_integer((json_int_t)i));
	}
	for (size_t i = 0; i < after->row_count; i++) {
		json_t *numbers =
			pairing->after_done[i]
				? NULL
				: json_object_get(waiting, key_of(after, &after->rows[i], exact));
		size_t left = json_array_size(numbers), other;

		if (left == 0)
			continue;
		other = (size_t)json_integer_value(json_array_get(numbers, left - 1));
		json_array_remove(numbers, left - 1);
		pairing->before_done[other] = pairing->after_done[i] = true;
		if (!exact)
			judge(pairing->diff, &before->rows[other], &after->rows[i]);
	}
	json_decref(waiting);
}

static bool *rows_left_out(const struct report *report, bool both_have_engines)
{
	bool *done = allocate(report->row_count + 1, sizeof(*done));

	for (size_t i = 0; i < report->row_count; i++)
		done[i] = report->rows[i].shown_only ||
			  (report->rows[i].in_engine && !both_have_engines);
	return done;
}

static void compare(struct diff *diff)
{
	/* If only one has an engine, that is one change, and not one for each of its mounts. */
	bool engines = json_object_get(diff->before->plan, "engine") &&
		       json_object_get(diff->after->plan, "engine");
	AUTO_FREE bool *before_done = rows_left_out(diff->before, engines);
	AUTO_FREE bool *after_done = rows_left_out(diff->after, engines);
	struct pairing pairing = { diff, before_done, after_done };

	pair_up(&pairing, true);
	pair_up(&pairing, false);
	for (size_t i = 0; i < diff->before->row_count; i++)
		if (!before_done[i])
			judge(diff, &diff->before->rows[i], NULL);
	for (size_t i = 0; i < diff->after->row_count; i++)
		if (!after_done[i])
			judge(diff, NULL, &diff->after->rows[i]);
	diff_inheritance(diff);
	diff_syscalls(diff, false);
	if (engines)
		diff_syscalls(diff, true);
	diff_services(diff);
}

static json_t *keep(struct diff *diff, json_t *value)
{
	if (json_array_append_new(diff->kept, value) < 0)
		die("out of memory");
	return value;
}

static json_t *variables_in(const json_t *plan, enum setting_of_plan setting)
{
	return setting == ON_THIS_HOST ? variables_of_host(plan, "/{project}")
				       : variables_of_plan(plan, setting == TARGET_IN_HOME);
}

static void build_trees(struct diff *diff, bool in_engine, enum setting_of_plan setting,
			json_t *bound)
{
	struct tree_pair *trees = &diff->trees[in_engine][setting];
	json_t *before = diff->before->plan, *after = diff->after->plan;

	trees->variables = keep(diff, bound ? json_incref(bound) : variables_in(after, setting));
	trees->is_this_host = bound != NULL;
	if (in_engine) {
		before = json_object_get(before, "engine");
		after = json_object_get(after, "engine");
	}
	if (setting == ON_THIS_HOST) {
		before = keep(diff, view_on_this_host(before, trees->variables));
		after = keep(diff, view_on_this_host(after, trees->variables));
	}
	tree_build(&trees->before, before, trees->variables);
	tree_build(&trees->after, after, trees->variables);
}

/* Without `bound`, the verdicts hold for any user, and for any target of a portable plan. */
static struct diff *diff_with(json_t *before, json_t *after, json_t *bound)
{
	struct diff *diff = allocate(1, sizeof(*diff));
	/* What matters is what each would do in the places where the new one runs. */
	json_auto_t *variables = bound ? json_incref(bound) : variables_of_plan(after, true);

	diff->before = report_new(before, json_incref(variables));
	diff->after = report_new(after, json_incref(variables));
	diff->signatures[0] = json_incref(member(before, "signature"));
	diff->signatures[1] = json_incref(member(after, "signature"));
	diff->kept = json_array();
	for (enum setting_of_plan setting = 0; setting < SETTING_COUNT; setting++) {
		build_trees(diff, false, setting, bound);
		build_trees(diff, true, setting, bound);
	}
	compare(diff);
	return diff;
}

struct diff *diff_new(json_t *before, json_t *after)
{
	return diff_with(before, after, NULL);
}

struct diff *diff_on_host(json_t *before, json_t *after, json_t *variables)
{
	return diff_with(before, after, variables);
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < ARRAY_LEN(diff->trees); i++)
		for (size_t j = 0; j < ARRAY_LEN(diff->trees[i]); j++) {
			tree_free(&diff->trees[i][j].before);
			tree_free(&diff->trees[i][j].after);
		}
	json_decref(diff->signatures[0]);
	json_decref(diff->signatures[1]);
	json_decref(diff->kept);
	report_free(diff->before);
	report_free(diff->after);
	free(diff->changes);
	free(diff);
}
