#include "executor/lib/host/hidden.h"

#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* The name of a built-in profile starts with "@". What a feature adds by itself has a note. */
static bool is_users(const json_t *entry)
{
	json_t *profile;

	FOR_EACH (profile, member(entry, "from"))
		if (json_is_string(profile) && json_string_value(profile)[0] != '@')
			return !member(entry, "note");
	return false;
}

static bool is_hide(const json_t *entry, enum hider hider)
{
	return text_is(entry, "kind", "hide") && text(entry, "at") &&
	       (hider == HIDDEN_BY_ANYONE || is_users(entry));
}

/* A pattern that starts with a link also holds where that leads. */
static bool pattern_hides(const json_t *variables, const json_t *entry, const char *path)
{
	AUTO_FREE char *pattern = pattern_expand(variables, text(entry, "at"));
	size_t length = pattern_base_length(pattern);
	AUTO_FREE char *base = format("%.*s", (int)length, pattern);
	AUTO_FREE char *real = realpath(base, NULL);
	AUTO_FREE char *moved = real ? format("%s%s", real[1] ? real : "", pattern + length) : NULL;

	return pattern_covers(pattern, path) || (moved && pattern_covers(moved, path));
}

/* How much of `path` is the place of this mount, or 0 if it lies elsewhere. */
static size_t depth_of(const json_t *variables, const json_t *entry, const char *path)
{
	AUTO_FREE char *at = expand(variables, text(entry, "at"));
	const char *rest = path_within(path, at);
	AUTO_FREE char *real = rest || member(entry, "service") ? NULL : realpath(at, NULL);

	if (real)
		rest = path_within(path, real);
	return rest ? (size_t)(rest - path) : 0;
}

/* A grant of the host's own file, or the place that the plan keeps for a helper's version of it. */
static bool brings_in(const json_t *entry)
{
	struct mount_entry mount = mount_decode(entry);

	return (kind_shows_host(mount.kind) && !mount.source) ||
	       (mount.kind == KIND_FILE && mount.service);
}

/* The deepest entry decides. */
static bool mount_hides(const json_t *plan, const json_t *variables, const char *path,
			enum hider hider)
{
	size_t deepest = 0;
	json_t *entry;

	FOR_EACH (entry, member(plan, "mounts")) {
		size_t depth = is_hide(entry, hider) ? depth_of(variables, entry, path) : 0;

		if (depth > deepest)
			deepest = depth;
	}
	if (deepest == 0)
		return false;
	FOR_EACH (entry, member(plan, "mounts"))
		if (brings_in(entry) && depth_of(variables, entry, path) > deepest)
			return false;
	return true;
}

bool plan_hides_name(const json_t *plan, const json_t *variables, const char *path,
		     enum hider hider)
{
	json_t *entry;

	FOR_EACH (entry, member(member(plan_service(plan, "match"), "config"), "patterns"))
		if (is_hide(entry, hider) && pattern_hides(variables, entry, path))
			return true;
	return mount_hides(plan, variables, path, hider);
}

bool plan_hides(const json_t *plan, const json_t *variables, const char *path, enum hider hider)
{
	AUTO_FREE char *real = realpath(path, NULL);

	return plan_hides_name(plan, variables, path, hider) ||
	       (real && strcmp(real, path) != 0 && plan_hides_name(plan, variables, real, hider));
}
