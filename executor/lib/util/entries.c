#include "executor/lib/util/entries.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Longer than any tick, and a bound in case the clock is set back. */
enum { WAIT_MICROSECONDS = 250, MAX_WAITS = 100 };

void bytes_put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new_nocheck(object, key, value) < 0)
		die("out of memory");
}

static json_t *type_of(int directory, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type == DT_UNKNOWN &&
	    fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return json_integer(IFTODT(status.st_mode));
	return json_integer(entry->d_type);
}

json_t *directory_entries(int directory)
{
	int own = directory < 0 ? -1 : openat(directory, ".", DIRECTORY_FLAGS);
	DIR *stream = own < 0 ? NULL : fdopendir(own);
	json_t *entries;
	int cause;

	if (!stream) {
		close_fd(&own);
		return NULL;
	}
	entries = json_object();
	for (const struct dirent *entry; (errno = 0, entry = readdir(stream));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			bytes_put(entries, entry->d_name, type_of(directory, entry));
	cause = errno;
	closedir(stream);
	if (!cause)
		return entries;
	json_decref(entries);
	errno = cause;
	return NULL;
}

int open_regular(int parent, const char *name)
{
	int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat status;

	if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
		close_fd(&fd);
		errno = EINVAL;
	}
	return fd;
}

static int compare_keys(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char **sorted_keys(json_t *object)
{
	const char **keys = allocate(json_object_size(object) + 1, sizeof(*keys));
	size_t count = 0;
	const char *key;
	json_t *unused;

	json_object_foreach (object, key, unused)
		keys[count++] = key;
	qsort(keys, count, sizeof(*keys), compare_keys);
	return keys;
}

/* Files are stamped by a clock that moves once a tick, so this waits for the next. */
struct timespec file_time_now(void)
{
	struct timespec now, coarse;

	clock_gettime(CLOCK_REALTIME, &now);
	for (int waits = 0;
	     waits < MAX_WAITS && clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0 &&
	     !is_later(coarse, now);
	     waits++)
		usleep(WAIT_MICROSECONDS);
	return now;
}
