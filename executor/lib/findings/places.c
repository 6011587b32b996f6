#include "executor/lib/findings/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/*
 * A file system gives a freed inode number to the next file, so the time of birth is part of the
 * identity. Where that is not kept, any change to a file counts.
 */
static json_t *identity_of(const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct statx_timestamp born = { 0 };
	struct statx status;

	if (!real || strcmp(real, path) != 0 ||
	    statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) <
		    0)
		return NULL;
	if (status.stx_mask & STATX_BTIME)
		born = status.stx_btime;
	else if (!S_ISDIR(status.stx_mode))
		born = status.stx_ctime;
	return json_sprintf("%ju %jd.%u", (uintmax_t)status.stx_ino, (intmax_t)born.tv_sec,
			    born.tv_nsec);
}

/* Whether the lower layer shows through this entry of an upper one. */
static bool is_transparent(const char *path)
{
	AUTO_CLOSE int fd = open(path, DIRECTORY_FLAGS);
	char value = '\0';

	if (fd < 0)
		return errno == ENOENT;
	if (fgetxattr(fd, OPAQUE_ATTRIBUTE, &value, 1) < 0)
		return errno == ENODATA;
	return value != 'y';
}

/* A rename in an overlay leaves a whiteout, and the content under the new name. */
static json_t *staged_identity(const char *path, const char *root, const char *upper)
{
	const char *rest = path_within(path, root);
	json_auto_t *on_host = identity_of(path);
	AUTO_FREE char *real = realpath(upper, NULL);
	AUTO_FREE char *staged = format("%s%s", real ? real : upper, rest);
	bool untouched = on_host != NULL;
	struct stat status;

	for (size_t end = strlen(staged); untouched && end > strlen(staged) - strlen(rest); end--) {
		AUTO_FREE char *entry = !staged[end] || staged[end] == '/'
						? format("%.*s", (int)end, staged)
						: NULL;

		untouched = !entry || is_transparent(entry);
	}
	if (untouched)
		return json_string(STAMP_UNTOUCHED);
	if (lstat(staged, &status) < 0 || S_ISCHR(status.st_mode))
		return NULL;
	return identity_of(staged);
}

json_t *places_identify(json_t *places)
{
	json_t *stamps = json_object(), *place;
	const char *path;

	json_object_foreach (places, path, place) {
		const char *root = text(place, "root"), *upper = text(place, "upper");
		json_t *stamp = root && upper && path_within(path, root)
					? staged_identity(path, root, upper)
					: identity_of(path);

		if (stamp)
			bytes_put(stamps, path, stamp);
	}
	return stamps;
}
