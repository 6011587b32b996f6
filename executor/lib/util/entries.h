/* Reading directories that a sandbox wrote. Names are any bytes, kept as the keys of an object. */
#ifndef SNUG_ENTRIES_H
#define SNUG_ENTRIES_H

#include <time.h>

#include "executor/lib/util/util.h"

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* A new object from each name but "." and ".." to its DT_ type. NULL sets errno. */
json_t *directory_entries(int directory);
/* Opens a regular file for reading: never through a link, and never a pipe or a device. */
int open_regular(int parent, const char *name);

/* json_object_set_new, for a key that need not be UTF-8. Dies on failure. */
void bytes_put(json_t *object, const char *key, json_t *value);
/* The keys in byte order, then NULL. Free the array alone. */
const char **sorted_keys(json_t *object);

/* The time, such that every file changed before this call is earlier, and every one after it later.
 */
struct timespec file_time_now(void);

static inline bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

#endif
