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
/* Whether any link on the way to `path`, which is absolute, does lie in one. */
bool has_planted_link(const struct link_rule *rule, const char *path);
/* An O_PATH descriptor, or -1. With O_NOFOLLOW the last component may be a link. */
int open_without_links(int root, const char *path, int flags);

#endif
