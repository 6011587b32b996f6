/* Reading the host's own files without reading one that a sandbox wrote or pointed at. */
#ifndef SNUG_HOSTFILE_H
#define SNUG_HOSTFILE_H

#include "executor/lib/util/util.h"

/*
 * Whether an absolute path, or a directory or link on its way, is on the writable list or lies in
 * one of `writable`, an array of resolved paths. With NULL for that array, no path is refused.
 */
bool path_passes_through(const json_t *writable, const char *path);
/* Why the path that was judged last is refused, as a clause. It names the cure for a listed one. */
const char *path_refusal(void);
/* Whether that is owed to the writable list alone. */
bool path_refusal_is_listed(void);
/*
 * Opens a regular file by its absolute path, following links. Fails with EXDEV where
 * path_passes_through holds, and with EINVAL if it is not a regular file.
 */
int host_file_open(const json_t *writable, const char *path);
/* Its text, less a byte order mark; the caller's to free. NULL with errno, EFBIG past `limit`. */
char *host_file_read(const json_t *writable, const char *path, size_t limit);
/* For a helper: an O_PATH descriptor, or -1. It follows no link that a sandbox could have made. */
int host_socket_open(const char *path);
/* Why one of those has just failed, in words. */
const char *host_file_error(void);

#endif
