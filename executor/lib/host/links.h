/* Following the host's links, but none that a sandbox could have planted. */
#ifndef SNUG_HOST_LINKS_H
#define SNUG_HOST_LINKS_H

#include "executor/lib/util/util.h"

struct link_rule {
	const char *home;
	json_t *writable; /* the set of the target and the writable grants */
	bool (*also)(const struct link_rule *rule, const char *link); /* snugc follows more */
};
/* The path without links, or NULL if it has one that a sandbox could have planted. */
char *follow_host_links(const struct link_rule *rule, const char *path);
/* Whether a link lies neither in this run's writable places nor in one on the writable list. */
bool link_is_out_of_reach(const struct link_rule *rule, const char *link);
/* Whether any link on the way to `path` does lie in one. A relative path starts at $PWD. */
bool has_planted_link(const struct link_rule *rule, const char *path);
/* Where `path` leads, even if nothing is there; NULL for a loop. Its links are added to the set. */
char *follow_every_link(const char *path, json_t *links);
/* An O_PATH descriptor, or -1. With O_NOFOLLOW the last component may be a link. */
int open_without_links(int root, const char *path, int flags);

#endif
