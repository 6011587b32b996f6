/* What the files that decide the plan's mounts share. */
#ifndef SNUG_GRANTS_H
#define SNUG_GRANTS_H

#include "compiler/lower/lower.h"

/* All that is asked for at one path of the sandbox. */
struct place {
	const char *path;
	struct grant *rivals;
};

/*
 * What is mounted at a place: a mount, then perhaps a restriction on it. `kind` is NULL for none.
 */
struct verdict {
	struct grant mount, restriction;
};

/* With `report`, grants that conflict are reported as an error. */
struct verdict place_decide(struct compiler *c, const struct place *place, bool report);
/* The deepest entry strictly above `path`, which is expanded; with `content`, no restriction. */
const struct grant *grant_above(struct compiler *c, const char *path, bool content);
bool is_restriction(const struct grant *grant);
/* The path of the host that a grant shows. */
const char *grant_source(struct compiler *c, const struct grant *grant);

/* files.c. Whether a profile may have this grant at, or from, a path of this host. */
bool is_allowed_at(const struct grant *grant, const char *path);
/* Where in a folder of the target's store the content of `at` lasts, however `at` is spelled. */
const char *store_for(struct compiler *c, const char *folder, const char *at);

/* sources.c. Checks the grants so far against this host, and resolves the user's links in them. */
void sources_check(struct compiler *c);
/* Whether the mount can be placed: inside a directory of the host, snug creates nothing. */
bool mount_point_exists(struct compiler *c, const struct grant *mount);

/* caches.c. The same, for a mount that lies in a `cache`. */
bool fits_in_cache(struct compiler *c, const struct grant *mount);

/* covers.c. Adds the service `tracked`, if the plan's mounts or patterns cover a part of the
 * target. */
void notice_covered_files(struct compiler *c);

#endif
