/* Reading the host's own files without reading one that a sandbox wrote or pointed at. */
#ifndef SNUG_HOSTFILE_H
#define SNUG_HOSTFILE_H

#include "executor/lib/util/util.h"

/* Whether an absolute path, or a directory or link on its way, lies in one of `writable`. */
bool path_passes_through(const json_t *writable, const char *path);
/*
 * Opens a regular file by its absolute path, following links. Fails with EXDEV if the file, or any
 * directory or link on the way, lies in one of `writable` (an array of resolved paths), and with
 * EINVAL if it is not a regular file.
 */
int host_file_open(const json_t *writable, const char *path);
/* Its text, less a byte order mark; the caller's to free. NULL with errno, EFBIG past `limit`. */
char *host_file_read(const json_t *writable, const char *path, size_t limit);
/* Why one of those has just failed, in words. */
const char *host_file_error(void);

#endif
