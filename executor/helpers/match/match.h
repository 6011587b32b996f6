/* The helper that matches the plan's `hide` and `protect` patterns against the host's files. */
#ifndef SNUG_MATCH_H
#define SNUG_MATCH_H

#include "executor/lib/host/links.h"
#include "executor/lib/plan/entries.h"

/* A mount of the plan that shows the host's files. */
struct shown {
	enum mount_kind kind;
	char *at;      /* in the sandbox */
	char *source;  /* on the host, without links */
	json_t *names; /* each path by which a pattern may name it */
};

struct view {
	struct shown *shown;
	size_t count;
	/* These three are sets of paths in the sandbox. */
	json_t *points; /* mount points, which cannot be renamed */
	json_t *covers; /* mounts that take the place of the directory beneath them */
	json_t *hidden;
	json_t *private; /* snug's own paths on the host, which snugx hides */
	struct link_rule links;
	bool has_containers; /* these can enter the directories of the user's subordinate ids */
};

/* view.c */
struct view view_read(const json_t *plan, const json_t *variables, const json_t *writable);
/* Whether the sandbox could rename the host's directory that it sees at `path`. */
bool view_can_rename(const struct view *view, const char *path);
/* Whether the sandbox sees a real path of the host, or a part of it. Patterns do not count. */
bool view_shows(const struct view *view, const char *path);

/* The patterns of one kind. */
struct patterns {
	enum mount_kind kind;
	json_t *expanded;
	json_t *entries; /* the plan's entry for each */
};

/* patterns.c. `entries` are the plan's, of any kind. It reads the environment. */
struct patterns patterns_expand(const struct view *view, const json_t *variables,
				const json_t *entries, enum mount_kind kind);
/* Refuses the launch over a link that the entry's pattern meets, or warns if that is optional. */
void refuse_link(const json_t *entry, const char *link);

/* search.c. A new set of the paths in the sandbox that are to be restricted. */
json_t *find_matches(const struct view *view, const struct patterns *patterns);

#endif
