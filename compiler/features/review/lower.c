/* `staged` and `watch`: changes that wait for review, and changes that are reported. */
#include <sys/stat.h>

#include "compiler/features/review/review.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/plan/variables.h"

/* By the path and not its spelling, so that every plan for a target finds the same changes. */
json_t *stage_members(struct compiler *c, const char *at)
{
	AUTO_FREE char *hash =
		sha256_hex(c->request.portable ? at : template_for(c, on_host(c, at)));

	/* Naming the service makes snugx wait for its lock before it mounts. */
	return json_pack("{ss ss}", "store", arena_format(&c->arena, "{store}/staged/%.16s", hash),
			 "service", "staged");
}

void lower_review(struct compiler *c)
{
	FOR_SETTINGS (s, c, "staged") {
		const char *at = json_string_value(s->value);

		grant_setting(c, s, (struct grant){ "staged", at, .more = stage_members(c, at) });
	}
}

static void protect_if_present(struct compiler *c, const struct setting *s, const char *path)
{
	struct stat status;

	/* What a plan cannot spell, or a mount cannot cover, is left to `watch`. */
	if (!fits_in_plan(path, false) || lstat(path, &status) < 0 || S_ISLNK(status.st_mode) ||
	    !grant_is(grant_deciding(c, template_for(c, path)), "rw"))
		return;
	grant_add(c, &(struct grant){ "protect", template_for(c, path), .from = s->from,
				      .where = s->at, .optional = s->optional });
}

/* What is protected in one git directory is protected in all of that repository's. */
static void protect_in_repository(struct compiler *c, const struct setting *s, struct map *known)
{
	const char *path = on_host(c, json_string_value(s->value)), *found;
	size_t length = dot_git_length(path);
	struct repository *repository = map_get_prefix(known, path, length);
	json_t *unused;

	if (!length)
		return;
	if (!repository) {
		const char *dot_git = arena_copy(&c->arena, path, length);

		repository = arena_alloc(&c->arena, sizeof(*repository));
		*repository = (struct repository){ json_object(), json_object(), NULL };
		repository_find(repository, dot_git);
		map_put(&c->arena, known, dot_git, repository);
		if (repository->unlisted) {
			diag_error(c, s->at, "cannot protect what lies in %s: it cannot be read",
				   repository->unlisted);
			diag_hint(
				c,
				"a sandbox may have changed its mode; mend it with `chmod u+rwx`");
		}
	}
	json_object_foreach (repository->pointers, found, unused)
		protect_if_present(c, s, arena_format(&c->arena, "%s", found));
	json_object_foreach (repository->directories, found, unused) {
		const char *inner = arena_format(&c->arena, "%s%s", found, path + length);

		if (is_pattern(path + length) && fits_in_plan(inner, false))
			restriction_add(c, s, "protect", template_for(c, inner));
		else
			protect_if_present(c, s, inner);
	}
}

/* A staged or thrown-away copy leaves the host's file alone, so there is nothing to report. */
static bool can_reach_host(struct compiler *c, const char *path)
{
	const struct grant *deciding = grant_deciding(c, path);

	if (grant_is(deciding, "protect"))
		deciding = grant_showing(c, path);
	return !grant_is(deciding, "staged") && !grant_is(deciding, "overlay");
}

void lower_watch(struct compiler *c)
{
	json_t *hold = json_array(), *watched = json_array(), *from = NULL;
	struct map repositories = { 0 };

	if (!c->request.portable)
		FOR_SETTINGS (s, c, "protect")
			protect_in_repository(c, s, &repositories);
	FOR_SETTINGS (s, c, "watch") {
		json_array_append(hold, s->value);
		if (can_reach_host(c, json_string_value(s->value))) {
			json_array_append(watched, s->value);
			from = from_union(from, s->from);
		}
	}
	if (settings(c, "staged"))
		plan_add(c, "services",
			 json_pack("{ss s{so}}", "helper", "staged", "config", "hold", hold),
			 from_union(askers(c, "staged"), askers(c, "watch")));
	if (from)
		plan_add(c, "services",
			 json_pack("{ss s{so}}", "helper", "watch", "config", "paths", watched),
			 from);
}
