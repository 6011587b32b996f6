/* The plan's patterns as they stand on this host. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/match/match.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/util/json.h"

/* No mount can keep a link in place, and without it the next run would miss the file behind it. */
void refuse_link(const json_t *entry, const char *link)
{
	const char *cure =
		text_is(entry, "kind", "hide") ? "hide the real path too" : "narrow the pattern";
	AUTO_FREE char *message = format(
		"cannot %s %s for the pattern %s: the way to it has a link; %s, or remove the "
		"link",
		text(entry, "kind"), link, text(entry, "at"), cure);

	if (!flag(entry, "optional"))
		die("%s", message);
	warning("%s", message);
}

static void add(struct patterns *patterns, json_t *entry, const char *pattern)
{
	append(patterns->expanded, json_string_nocheck(pattern));
	append(patterns->entries, json_incref(entry));
}

static bool has(const struct patterns *patterns, const char *pattern)
{
	json_t *item;

	FOR_EACH (item, patterns->expanded)
		if (strcmp(json_string_value(item), pattern) == 0)
			return true;
	return false;
}

/* The search follows no link, so a pattern that starts with one is also tried where that leads. */
static void add_real_path(struct patterns *patterns, const struct view *view, size_t index)
{
	json_t *entry = json_array_get(patterns->entries, index);
	const char *pattern = json_string_value(json_array_get(patterns->expanded, index));
	size_t length = pattern_base_length(pattern);
	AUTO_FREE char *base = format("%.*s", (int)length, pattern);
	AUTO_FREE char *real = realpath(base, NULL);
	AUTO_FREE char *moved = real ? format("%s%s", real[1] ? real : "", pattern + length) : NULL;

	if (!moved || has(patterns, moved))
		return;
	if (!has_planted_link(&view->links, base))
		add(patterns, entry, moved);
	else if (view_shows(view, real))
		refuse_link(entry, base);
}

struct patterns patterns_expand(const struct view *view, const json_t *variables,
				const json_t *entries, enum mount_kind kind)
{
	struct patterns patterns = { kind, json_array(), json_array() };
	json_t *entry;

	FOR_EACH (entry, entries) {
		AUTO_FREE char *pattern = pattern_expand(variables, text(entry, "at"));

		if (text_is(entry, "kind", mount_kind_names[kind]))
			add(&patterns, entry, pattern);
	}
	for (size_t i = 0, count = json_array_size(patterns.expanded); i < count; i++)
		add_real_path(&patterns, view, i);
	return patterns;
}
