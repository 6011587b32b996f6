/* A variable that a plan sets keeps the host's value out, even where another entry inherits it. */
#include <string.h>

#include "compiler/report/diff/diff.h"

static bool is_inherited(const json_t *entry)
{
	return json_is_true(json_object_get(entry, "inherit"));
}

/* A quick test, as finding the entry that decides takes a search of them all. */
static bool may_inherit(const struct report *report, const json_t *names, const char *name)
{
	const char *pattern;
	json_t *unused;

	json_object_foreach (report->wildcards, pattern, unused)
		if (variable_matches(pattern, name))
			return true;
	return json_object_get(names, name);
}

static void mark_as_inherited(struct diff *diff, const struct row *row)
{
	struct change change = { WIDENS, row, .remark = "now inherited" };

	FOR_ITEMS (known, diff->changes, diff->count)
		if (known->before == row) {
			diff_revise(diff, known, WIDENS, change.remark);
			return;
		}
	diff_add(diff, change);
}

void diff_inheritance(struct diff *diff)
{
	const struct report *before = diff->before, *after = diff->after;
	json_auto_t *names = json_object();
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(after->plan, "environ"), i, entry)
		if (is_inherited(entry))
			json_object_set_new(names, text_at(entry, "name"), json_null());
	FOR_ITEMS (row, before->rows, before->row_count) {
		const char *name = row->fact.subject;

		if (row->fact.topic == TOPIC_ENVIRONMENT && !row->in_engine &&
		    !is_inherited(row->fact.entry) && may_inherit(after, names, name) &&
		    variable_entry(before->plan, name) == row->fact.entry &&
		    is_inherited(variable_entry(after->plan, name)))
			mark_as_inherited(diff, row);
	}
}
