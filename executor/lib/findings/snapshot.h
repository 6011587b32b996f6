/* The state of all that is watched, to be compared with that of another time. */
#ifndef SNUG_SNAPSHOT_H
#define SNUG_SNAPSHOT_H

#include "executor/lib/host/watched.h"

/* The stamp of a path that would be watched, and how those of some others begin. */
#define STAMP_ABSENT "absent"
#define STAMP_DIRECTORY "directory"
#define STAMP_CLOSED "closed"
/* What cannot be read, while a sandbox can write it or below it. It never counts as unchanged. */
#define STAMP_UNLISTED STAMP_CLOSED " unlisted"
/* A gitlink's key is the path of its index, this separator, and its name. No path has two slashes.
 */
#define GITLINK_SEPARATOR "//"

/*
 * A new object from each path to its stamp: text that differs if the type, mode or content does.
 * Files are read, because a write through a shared mapping need not change any time.
 */
json_t *snapshot_take(const struct watched *watched, bool has_containers);

#endif
