/* Saving a file of the user's. */
#ifndef SNUG_HOST_SAVE_H
#define SNUG_HOST_SAVE_H

#include <stdbool.h>
#include <sys/types.h>

/* Writes a whole file or nothing, and follows no link at `path`. False sets errno. */
enum save { SAVE_REPLACE, SAVE_NEW };
bool save_file(const char *path, const char *text, mode_t mode, enum save how);

#endif
