#include "executor/lib/store/layers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "executor/lib/util/entries.h"

void layers_close(struct layers *layers)
{
	close_fd(&layers->upper);
	close_fd(&layers->lower);
}

static bool has_name(int directory, const char *name)
{
	struct stat status;

	return directory >= 0 &&
	       (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT);
}

static int open_directory(int parent, const char *name, int *error)
{
	int fd = parent < 0 ? -1 : openat(parent, name, DIRECTORY_FLAGS);

	if (fd < 0 && parent >= 0 && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		*error = errno;
	return fd;
}

static bool hides_lower(int parent, const char *name, int directory)
{
	char value;

	if (directory < 0)
		return has_name(parent, name);
	return fgetxattr(directory, OPAQUE_ATTRIBUTE, &value, 1) == 1 && value == 'y';
}

static struct layers enter_one(struct layers from, const char *name)
{
	struct layers inside = { -1, -1, from.error };

	inside.upper = open_directory(from.upper, name, &inside.error);
	if (!hides_lower(from.upper, name, inside.upper))
		inside.lower = open_directory(from.lower, name, &inside.error);
	return inside;
}

struct layers layers_enter(struct layers from, const char *path)
{
	AUTO_FREE char *names = format("%s", path);
	struct layers at = enter_one(from, ".");

	for (char *rest = *names ? names : NULL, *name; (name = strsep(&rest, "/"));) {
		struct layers inside = enter_one(at, name);

		layers_close(&at);
		at = inside;
	}
	return at;
}

static char *parent_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return format("%.*s", slash ? (int)(slash - path) : 0, path);
}

/* The layer that decides what `name` is. Sets `status`, whose mode is 0 for nothing. */
static int find(struct layers in, const char *name, struct stat *status)
{
	int layer = has_name(in.upper, name) ? in.upper : in.lower;

	status->st_mode = 0;
	errno = in.error ? in.error : ENOENT;
	if (in.error || layer < 0 || fstatat(layer, name, status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	errno = ENOENT;
	return layer;
}

int layers_open(struct layers from, const char *path)
{
	AUTO_FREE char *parent = parent_of(path);
	AUTO_LAYERS struct layers in = layers_enter(from, parent);
	struct stat status;
	int layer = find(in, basename(path), &status);

	return S_ISREG(status.st_mode) ? open_regular(layer, basename(path)) : -1;
}

char *layers_read(struct layers from, const char *path, size_t limit, size_t *length)
{
	AUTO_CLOSE int fd = layers_open(from, path);

	return fd < 0 ? NULL : read_all(fd, limit, length);
}

json_t *layers_entries(struct layers from)
{
	json_auto_t *upper = from.upper < 0 ? json_object() : directory_entries(from.upper);
	json_auto_t *all = from.lower < 0 ? json_object() : directory_entries(from.lower);
	const char *name;
	json_t *type;
	void *next;

	if (from.error)
		errno = from.error;
	if (from.error || json_object_update(all, upper) < 0)
		return NULL;
	json_object_foreach_safe (all, next, name, type)
		if (json_integer_value(type) != DT_REG && json_integer_value(type) != DT_DIR)
			json_object_del(all, name);
	return json_incref(all);
}

/* git compares the time of an index with those of the files in it. */
bool file_copy(int from, const char *name, int to, const char *new_name)
{
	AUTO_CLOSE int source = open_regular(from, name), copy = -1;
	struct stat status;

	if (source < 0 || fstat(source, &status) < 0)
		return false;
	copy = openat(to, new_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      (status.st_mode & 0777) | S_IRUSR);
	return copy >= 0 && file_copy_content(source, copy, status.st_size) &&
	       futimens(copy, (struct timespec[]){ status.st_atim, status.st_mtim }) == 0;
}

bool file_sync(int directory, const char *name)
{
	AUTO_CLOSE int fd = open_regular(directory, name);

	return fd >= 0 && fsync(fd) == 0;
}

bool file_make(int directory, const char *name, const char *content)
{
	AUTO_CLOSE int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	return fd >= 0 && write_all(fd, content, strlen(content));
}

/* A running sandbox may have put something else there since it was looked at. */
static bool link_file(int layer, const char *name, int to)
{
	struct stat status;

	if (linkat(layer, name, to, name, 0) < 0)
		return false;
	if (fstatat(to, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode))
		return true;
	unlinkat(to, name, 0);
	return false;
}

static bool copy_entry(struct layers in, const char *name, int to, enum layers_method method,
		       int depth);

static bool copy_directory(struct layers in, const char *name, int to, enum layers_method method,
			   int depth)
{
	AUTO_LAYERS struct layers inside = enter_one(in, name);
	json_auto_t *entries = layers_entries(inside);
	AUTO_CLOSE int copy = entries ? open_making(to, name) : -1;
	json_t *type;

	if (copy < 0)
		return false;
	json_object_foreach (entries, name, type)
		if (fnmatch("*.lock", name, 0) != 0 &&
		    !copy_entry(inside, name, copy, method, depth + 1))
			return false;
	return true;
}

static bool copy_entry(struct layers in, const char *name, int to, enum layers_method method,
		       int depth)
{
	struct stat status;
	int layer = find(in, name, &status);

	if (depth > STAGE_MAX_DEPTH) {
		errno = ENAMETOOLONG;
		return false;
	}
	if (S_ISDIR(status.st_mode))
		return copy_directory(in, name, to, method, depth);
	if (!S_ISREG(status.st_mode))
		return errno == ENOENT;
	return (method == LAYERS_LINK && link_file(layer, name, to)) ||
	       file_copy(layer, name, to, name) || errno == ENOENT;
}

bool layers_copy(struct layers from, const char *path, int to, enum layers_method method)
{
	AUTO_FREE char *parent = parent_of(path);
	AUTO_LAYERS struct layers in = layers_enter(from, parent);
	AUTO_CLOSE int place = -1;
	struct stat status;

	if (find(in, basename(path), &status) < 0)
		return errno == ENOENT;
	place = open_making(to, parent);
	return place >= 0 && copy_entry(in, basename(path), place, method, 0);
}

int open_making(int parent, const char *path)
{
	AUTO_FREE char *names = format("%s", path);
	int at = openat(parent, ".", DIRECTORY_FLAGS);

	for (char *rest = *names ? names : NULL, *name; at >= 0 && (name = strsep(&rest, "/"));) {
		AUTO_CLOSE int above = at;

		at = -1;
		if (mkdirat(above, name, 0777) == 0 || errno == EEXIST)
			at = openat(above, name, DIRECTORY_FLAGS);
	}
	return at;
}

static bool remove_at_depth(int parent, const char *name, int depth)
{
	AUTO_CLOSE int directory = -1;
	json_auto_t *entries = NULL;
	const char *entry;
	json_t *type;

	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return true;
	if (errno != EISDIR || depth > 2 * STAGE_MAX_DEPTH)
		return false;
	directory = openat(parent, name, DIRECTORY_FLAGS);
	entries = directory_entries(directory);
	json_object_foreach (entries, entry, type)
		if (!remove_at_depth(directory, entry, depth + 1))
			return false;
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_unlink(int parent, const char *name)
{
	return remove_at_depth(parent, name, 0);
}
