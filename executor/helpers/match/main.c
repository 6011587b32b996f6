/*
 * Matches the plan's `hide` and `protect` patterns at launch, and has snugx restrict what it finds.
 * It reads names and no content, and its answer can only take something away.
 */
#include <string.h>

#include "executor/helpers/match/match.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static const json_t *read_patterns(const json_t *config)
{
	const json_t *entries = member(config, "patterns");
	json_t *entry;

	FOR_EACH (entry, entries)
		if (!text(entry, "at") ||
		    (!text_is(entry, "kind", "hide") && !text_is(entry, "kind", "protect")))
			die("cannot understand a pattern of the plan; compile the plan again");
	return entries;
}

static void check_target_is_seen(json_t *hidden, const char *target)
{
	const char *path;
	json_t *unused;

	json_object_foreach (hidden, path, unused)
		if (path_within(target, path))
			die("the patterns in `hide` would hide the target, with %s; narrow them",
			    path);
}

/* Were a parent renamed, the pattern might no longer match in the next run. */
static void add_parents(const struct view *view, json_t *matches, json_t *pins)
{
	const char *match;
	json_t *unused;

	json_object_foreach (matches, match, unused) {
		AUTO_FREE char *path = format("%s", match);

		for (char *slash; (slash = strrchr(path, '/')) && slash != path;) {
			*slash = '\0';
			if (!member(pins, path) && view_can_rename(view, path))
				set_add(pins, path);
		}
	}
}

/* In byte order, a directory comes before what lies in it. */
static void restrict_all(struct service *service, const char *kind, json_t *set)
{
	AUTO_FREE const char **paths = sorted_keys(set);

	for (const char **path = paths; *path; path++)
		service_restrict(service, kind, *path);
}

int main(void)
{
	static struct service service;
	static struct view view;
	static struct patterns to_hide, to_protect;
	json_auto_t *pins = json_object(), *read_only = NULL, *hidden = NULL;
	const json_t *entries;

	service_open(&service);
	entries = read_patterns(service.config);
	view = view_read(service.plan, service.variables, service.writable);
	to_hide = patterns_expand(&view, service.variables, entries, KIND_HIDE);
	to_protect = patterns_expand(&view, service.variables, entries, KIND_PROTECT);
	for (size_t i = 0; i < view.count; i++)
		confine_allow_reading(view.shown[i].source);
	confine(CONFINE_READ);

	hidden = find_matches(&view, &to_hide);
	read_only = find_matches(&view, &to_protect);
	check_target_is_seen(hidden, variable(service.variables, "target"));
	add_parents(&view, hidden, pins);
	add_parents(&view, read_only, pins);
	restrict_all(&service, "pin", pins);
	restrict_all(&service, "protect", read_only);
	restrict_all(&service, "hide", hidden);
	service_ready(&service);
	return 0;
}
