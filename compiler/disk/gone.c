/* Whether a project is gone. One on a disk that is not mounted looks much the same. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/disk/disk.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/entries.h"

/* The real path of the nearest part that is left. NULL at a link that leads nowhere. */
static char *nearest_left(const char *target)
{
	AUTO_FREE char *left = format("%s", target);
	struct stat status;

	while (*left && lstat(left, &status) < 0)
		*strrchr(left, '/') = '\0';
	return realpath(*left ? left : "/", NULL);
}

/* Without its key, an encrypted directory has no plain name in it, and takes no new file. */
static bool is_locked(const char *directory)
{
	AUTO_CLOSE int nameless = -1;
	struct statx status;

	if (statx(AT_FDCWD, directory, 0, 0, &status) < 0 ||
	    !(status.stx_attributes & STATX_ATTR_ENCRYPTED))
		return false;
	nameless = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	return nameless < 0;
}

static bool is_on_disk(const char *path, const char *disk)
{
	AUTO_FREE char *found = disk_of(path);

	return found && strcmp(found, disk) == 0;
}

/*
 * For a project whose disk no run wrote down. A disk that is unmounted leaves an empty directory,
 * or none. Where disks are usually mounted, the neighbours may be the mount points of others.
 */
static bool has_neighbours(const char *target)
{
	AUTO_FREE char *parent = format("%.*s/", (int)(strrchr(target, '/') - target), target);
	AUTO_CLOSE int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = directory_entries(fd);
	struct stat status;

	return json_object_size(entries) > 0 && lstat(target, &status) < 0 &&
	       !path_within(target, "/media") && !path_within(target, "/mnt") &&
	       !path_within(target, "/net") && !path_within(target, "/run");
}

enum state project_state(const struct project *project)
{
	AUTO_FREE char *left = NULL;
	struct stat status;
	bool exists;

	if (!project->target)
		return STATE_UNKNOWN;
	exists = stat(project->target, &status) == 0;
	if (exists && S_ISDIR(status.st_mode))
		return STATE_PRESENT;
	if (!exists && errno != ENOENT && errno != ENOTDIR)
		return STATE_UNREADABLE;
	left = nearest_left(project->target);
	/* A link that leads nowhere may lead to a disk, too. */
	if (!left)
		return STATE_ABSENT;
	if (!exists && is_locked(left))
		return STATE_UNREADABLE;
	if (project->disk)
		return is_on_disk(left, project->disk) ? STATE_GONE : STATE_ABSENT;
	return exists || has_neighbours(project->target) ? STATE_GONE : STATE_ABSENT;
}
