#ifndef SNUG_WATCH_H
#define SNUG_WATCH_H

#include <time.h>

#include "executor/lib/util/util.h"

/* snapshot.c */
/*
 * An object from `path` and each path below it to a stamp, which any change to that entry alters.
 * With `since`, it has only the files that changed after that time.
 */
json_t *snapshot_take(const char *path, const struct timespec *since);

/* nested.c */
/*
 * Adds to `found` each ".git" and bare repository in `top`, and to `closed` each directory that
 * cannot be searched and that changed after `since`.
 */
void find_nested(const char *top, struct timespec since, json_t *found, json_t *closed);

#endif
