/* A `cache` is a directory of the host that starts empty, so it has no mount points. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/lower/grants.h"
#include "executor/lib/util/json.h"

/* A sandbox can make one, and it is then there for the next run. */
static bool has_mount_point(struct compiler *c, const struct grant *cache, const char *path)
{
	const char *point = arena_format(&c->arena, "%s%s", on_host(c, text(cache->more, "store")),
					 path_within(path, on_host(c, cache->at)));

	return access(point, F_OK) == 0;
}

static bool is_skipped_at_launch(struct compiler *c, const struct grant *mount)
{
	return mount->optional && shows_host(mount) && access(grant_source(c, mount), F_OK) < 0;
}

bool fits_in_cache(struct compiler *c, const struct grant *mount)
{
	const char *path = on_host(c, mount->at);
	const struct grant *cache = grant_above(c, path, true);

	if (!grant_is(cache, "cache"))
		return true;
	/* A toolchain's throw-away copy gives way: the cache was asked for to keep those files. */
	if (mount->optional && grant_is(mount, "overlay"))
		return false;
	if (c->request.portable || is_skipped_at_launch(c, mount) ||
	    has_mount_point(c, cache, path))
		return true;
	if (mount->weak)
		return false;
	diag_warning(c, mount->where, "%s has no mount point in the cache %s, so %s", mount->at,
		     cache->at, mount->optional ? "it is left out" : "the launch will fail");
	diag_hint(c, "snug creates nothing there: give `cache` a path that holds no other grant");
	diag_note(c, cache->where, "the cache is asked for here");
	return !mount->optional;
}
