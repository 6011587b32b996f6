/*
 * The writable list: every path of the host that a run of this user was ever granted to write.
 * What lies there may be a sandbox's work, in every later run. Paths here are free of links.
 */
#ifndef SNUG_HOST_WRITABLE_H
#define SNUG_HOST_WRITABLE_H

#include "executor/lib/util/util.h"

const char *writable_list_directory(void);
/* Adds the path, or dies. Call it before a sandbox can write there. */
void writable_list_add(const char *path);
/* Whether exactly this path is listed; its parents are the caller's to try. */
bool writable_list_has(const char *path);
/* A new array of every listed path. Unlike the rest, it takes longer as the list grows. */
json_t *writable_list_read(void);
/* The file whose removal takes the path off the list. The caller's to free. */
char *writable_list_entry(const char *path);

#endif
