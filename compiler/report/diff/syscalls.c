/* Rules are compared call by call and value by value, so regrouping them changes nothing. */
#include <string.h>

#include "compiler/report/diff/diff.h"

/* A plan's rules, by the call that they name. */
static json_t *index_rules(struct report *report, const json_t *rules)
{
	static const char *const lists[] = { "deny", "numbers" };
	json_t *index = json_object();
	json_t *rule, *call;
	size_t i, j;

	json_array_foreach (rules, i, rule)
		for (size_t list = 0; list < ARRAY_LEN(lists); list++)
			json_array_foreach (json_object_get(rule, lists[list]), j, call) {
				const char *name = report_value(report, call);

				if (!json_object_get(index, name))
					json_object_set_new(index, name, json_array());
				json_array_append(json_object_get(index, name), rule);
			}
	return index;
}

static uint64_t number_at(const json_t *rule, const char *key, uint64_t usual)
{
	const json_t *number = json_object_get(rule, key);

	return number ? (uint64_t)json_integer_value(number) : usual;
}

/* One thing that a rule denies: a call, with any argument or with some. */
struct denial {
	const json_t *rule;
	const json_t *value; /* one of its "values", or NULL for its "above" or the whole call */
};

/* libseccomp ignores the bits of a value that lie outside its mask. */
static bool covers(const json_t *rule, struct denial denial)
{
	uint64_t mask = number_at(rule, "mask", UINT32_MAX);
	uint64_t wanted_mask = number_at(denial.rule, "mask", UINT32_MAX);
	uint64_t wanted = (uint64_t)json_integer_value(denial.value) & wanted_mask;
	json_t *value;
	size_t i;

	if (!json_object_get(rule, "arg"))
		return true;
	if (!json_equal(json_object_get(rule, "arg"), json_object_get(denial.rule, "arg")))
		return false;
	if (!denial.value)
		return json_object_get(rule, "above") &&
		       number_at(rule, "above", 0) <= number_at(denial.rule, "above", 0);
	if (number_at(rule, "above", UINT64_MAX) < wanted)
		return true;
	if (mask & ~wanted_mask)
		return false;
	json_array_foreach (json_object_get(rule, "values"), i, value)
		if (((uint64_t)json_integer_value(value) & mask) == (wanted & mask))
			return true;
	return false;
}

static bool any_covers(const json_t *rules, struct denial denial)
{
	json_t *rule;
	size_t i;

	json_array_foreach (rules, i, rule)
		if (covers(rule, denial))
			return true;
	return false;
}

/* Whether `others`, the other plan's rules on one call, deny all that `rule` does. */
static bool is_covered(const json_t *rule, const json_t *others)
{
	json_t *value;
	size_t i;

	if (!json_object_get(rule, "arg") || json_object_get(rule, "above"))
		if (!any_covers(others, (struct denial){ rule, NULL }))
			return false;
	json_array_foreach (json_object_get(rule, "values"), i, value)
		if (!any_covers(others, (struct denial){ rule, value }))
			return false;
	return true;
}

static bool has_errno(const json_t *rule, const json_t *others)
{
	json_t *other;
	size_t i;

	json_array_foreach (others, i, other)
		if (text_is(other, "errno", text_at(rule, "errno")))
			return true;
	return false;
}

/* A row like `row`, for only some of its calls. Takes `calls`; NULL if there are none. */
static const struct row *part_of(struct report *report, const struct row *row, json_t *calls)
{
	struct row *part =
		json_array_size(calls) ? arena_alloc(&report->arena, sizeof(*part)) : NULL;

	if (part) {
		*part = *row;
		part->fact.subject = report_join(report, calls, " ");
	}
	json_decref(calls);
	return part;
}

static void diff_rule(struct diff *diff, const struct row *row, const json_t *other_index,
		      bool is_new)
{
	struct report *report = is_new ? diff->after : diff->before;
	const json_t *rule = row->fact.entry;
	json_t *calls = json_array(), *uncovered = json_array(), *recoded = json_array();
	const struct row *part;
	json_t *call;
	size_t i;

	json_array_extend(calls, json_object_get(rule, "deny"));
	json_array_extend(calls, json_object_get(rule, "numbers"));
	json_array_foreach (calls, i, call) {
		const json_t *others = json_object_get(other_index, report_value(report, call));

		if (!is_covered(rule, others))
			json_array_append(uncovered, call);
		else if (is_new && !has_errno(rule, others))
			json_array_append(recoded, call);
	}
	json_decref(calls);
	part = part_of(report, row, uncovered);
	if (part && is_new)
		diff_add(diff, (struct change){ NARROWS, .after = part, .remark = "now denied" });
	else if (part)
		diff_add(diff, (struct change){ WIDENS, .before = part, .remark = "now allowed" });
	part = part_of(report, row, recoded);
	if (part)
		diff_add(diff,
			 (struct change){ NEITHER, .after = part, .remark = "another error" });
}

static void diff_rules(struct diff *diff, bool in_engine, bool is_new)
{
	struct report *report = is_new ? diff->after : diff->before;
	struct report *other = is_new ? diff->before : diff->after;
	const json_t *view = in_engine ? json_object_get(other->plan, "engine") : other->plan;
	json_t *index = index_rules(other, json_object_get(view, "syscalls"));

	FOR_ITEMS (row, report->rows, report->row_count)
		if (row->shown_only && row->fact.topic == TOPIC_SYSCALLS &&
		    row->in_engine == in_engine)
			diff_rule(diff, row, index, is_new);
	json_decref(index);
}

void diff_syscalls(struct diff *diff, bool in_engine)
{
	diff_rules(diff, in_engine, false);
	diff_rules(diff, in_engine, true);
}
