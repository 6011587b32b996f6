/* The subordinate ids that give a container its users. */
#ifndef SNUG_SUBIDS_H
#define SNUG_SUBIDS_H

#include <stdint.h>

#include "executor/lib/util/util.h"

enum id_kind { USER_IDS, GROUP_IDS };

struct id_range {
	uint64_t first, count; /* a count of 0 means that there is none */
};

/* "/etc/subuid" or "/etc/subgid". */
const char *subids_file(enum id_kind kind);

/*
 * Takes the next "OWNER:FIRST:COUNT" line from `*text`, which it cuts up, and skips any other.
 * Returns the owner, or NULL at the end.
 */
const char *subids_next(char **text, struct id_range *range);

/* The same for the ids that a uid_map or gid_map makes valid. Returns false at the end. */
bool id_map_next(char **text, struct id_range *range);

/* The text of subids_file and of this process's own map; "" if absent. The caller frees it. */
char *subids_text(enum id_kind kind);
char *id_map_text(enum id_kind kind);

struct subids {
	struct id_range usable;	 /* the user's first range that this user namespace can hand out */
	struct id_range outside; /* the first that it cannot, as happens in a container */
};

/* `name` may be NULL. Call host_path_restrict first: getsubids is asked if the file has none. */
struct subids subids_find(enum id_kind kind, const char *name, uid_t uid);

/*
 * Makes the caller 0 in the new user namespace of `pid`, and the caller's subordinate ids 1 and up.
 * Returns NULL and their number, or else the cause and the cure, which the caller frees.
 */
char *subids_map(pid_t pid, const char *name, uint64_t *count);

/*
 * Moves this process into such a namespace, where it may read and remove its containers' files.
 * Returns as subids_map does; after a failure it still has what the user owns.
 */
char *subids_enter(void);

#endif
