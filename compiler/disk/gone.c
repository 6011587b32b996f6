/* Whether a project is gone. One on a disk that is not mounted looks much the same. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/disk/disk.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/entries.h"

/* Whether the nearest part of the path that is left lies on the disk that the project was on. */
static bool disk_is_there(const struct project *project)
{
	AUTO_FREE char *left = format("%s", project->target);
	AUTO_FREE char *real = NULL, *disk = NULL;
	struct stat status;

	while (*left && lstat(left, &status) < 0)
		*strrchr(left, '/') = '\0';
	/* A link that leads nowhere may lead to a disk, too. */
	real = realpath(*left ? left : "/", NULL);
	disk = real ? disk_of(real) : NULL;
	return disk && strcmp(disk, project->disk) == 0;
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
	struct stat status;

	if (!project->target)
		return STATE_UNKNOWN;
	if (stat(project->target, &status) == 0)
		return S_ISDIR(status.st_mode) ? STATE_PRESENT : STATE_GONE;
	if (errno != ENOENT && errno != ENOTDIR)
		return STATE_UNREADABLE;
	if (project->disk ? disk_is_there(project) : has_neighbours(project->target))
		return STATE_GONE;
	return STATE_ABSENT;
}
