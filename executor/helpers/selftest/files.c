/* The mount table, held against the plan from both sides. */
#include <errno.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "executor/helpers/selftest/probe.h"
#include "executor/lib/plan/variables.h"

static bool is_among(const char *kind, const char *kinds)
{
	AUTO_FREE char *word = format(" %s ", kind);

	return strstr(kinds, word);
}

/* Where a path of the plan leads in here, or NULL if it is absent. */
static char *find_inside(const struct probe *probe, const char *template)
{
	AUTO_FREE char *path = expand(json_object_get(probe->host, "variables"), template);

	return realpath(path, NULL);
}

static bool is_read_only(const char *path)
{
	struct statvfs status;

	return statvfs(path, &status) == 0 && status.f_flag & ST_RDONLY;
}

/* What is hidden has a read-only mount on it. On a file, that is an empty one. */
static bool is_covered(const char *path, const json_t *points)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return errno == ENOENT;
	return (S_ISDIR(status.st_mode) || status.st_size == 0) && json_object_get(points, path) &&
	       is_read_only(path);
}

/* Each place, with the kind that decides it: a restriction before a grant. */
static json_t *find_places(struct probe *probe)
{
	json_t *places = json_object(), *entry;
	size_t i;

	json_array_foreach (json_object_get(probe->plan, "mounts"), i, entry) {
		const char *kind = variable(entry, "kind"), *before;
		AUTO_FREE char *path = NULL;

		if (is_among(kind, " symlink dir pin "))
			continue;
		path = find_inside(probe, variable(entry, "at"));
		before = path ? variable(places, path) : NULL;
		if (!path && !is_among(kind, " hide protect file cgroup ") &&
		    !json_is_true(json_object_get(entry, "optional")))
			measured(probe, FAILED, "%s is missing", variable(entry, "at"));
		if (path &&
		    (!before || strcmp(kind, "hide") == 0 || !is_among(before, " hide protect ")))
			json_object_set_new_nocheck(places, path, json_string(kind));
	}
	return places;
}

static const char *deciding_kind(const json_t *places, const char *path)
{
	const json_t *kind = json_object_get(places, path);

	for (size_t length = strlen(path); !kind && length-- > 1;)
		if (path[length] == '/')
			kind = json_object_getn(places, path, length);
	return json_string_value(kind);
}

/* Returns the set of mount points. */
static json_t *check_mount_table(struct probe *probe, const json_t *places)
{
	FILE *table = setmntent("/proc/self/mounts", "r");
	size_t before = json_array_size(probe->measurements), writable = 0;
	json_t *points = json_object();

	if (!table)
		die("cannot read the mount table: %m");
	for (const struct mntent *m; (m = getmntent(table));) {
		const char *kind = deciding_kind(places, m->mnt_dir);
		bool can_write = access(m->mnt_dir, F_OK) == 0 && !is_read_only(m->mnt_dir);

		if (json_object_get(points, m->mnt_dir))
			continue;
		json_object_set_new_nocheck(points, m->mnt_dir, json_true());
		writable += can_write;
		if (!kind && strcmp(m->mnt_dir, "/") != 0)
			measured(probe, FAILED, "%s is mounted, and the plan does not grant it",
				 m->mnt_dir);
		else if (can_write && (!kind || is_among(kind, " ro dev cgroup protect hide ")))
			measured(probe, FAILED, "%s is writable, against the plan", m->mnt_dir);
	}
	endmntent(table);
	if (json_array_size(probe->measurements) == before)
		measured(probe, HOLDS, "%zu mounts, %zu of them writable, and the plan grants each",
			 json_object_size(points), writable);
	return points;
}

static void check_restrictions(struct probe *probe, json_t *places, const json_t *points)
{
	size_t before = json_array_size(probe->measurements), read_only = 0, hidden = 0;
	const char *path;
	json_t *value;

	json_object_foreach (places, path, value) {
		const char *kind = json_string_value(value);

		read_only += is_among(kind, " ro protect ");
		hidden += is_among(kind, " hide ");
		if (is_among(kind, " ro protect ") && !is_read_only(path))
			measured(probe, FAILED, "%s is not read-only", path);
		if (is_among(kind, " hide ") && !is_covered(path, points))
			measured(probe, FAILED, "%s is not hidden", path);
	}
	if (json_array_size(probe->measurements) == before)
		measured(probe, HOLDS, "%zu paths are read-only and %zu are hidden, as planned",
			 read_only, hidden);
}

/* An optional overlay that the host cannot give leaves an empty directory in its place. */
static void check_overlays(struct probe *probe, json_t *places)
{
	struct statfs filesystem;
	size_t laid = 0;
	const char *path;
	json_t *kind;

	json_object_foreach (places, path, kind) {
		if (!is_among(json_string_value(kind), " overlay staged "))
			continue;
		if (statfs(path, &filesystem) == 0 && filesystem.f_type == OVERLAYFS_SUPER_MAGIC)
			laid++;
		else
			measured(probe, OPEN, "%s is no copy of the host's: it starts empty", path);
	}
	if (laid)
		measured(probe, HOLDS, "overlays on the host's files: %zu", laid);
}

void probe_files(struct probe *probe)
{
	AUTO_FREE char *key = find_inside(probe, "{state}/signing_key");
	json_t *places = find_places(probe);
	bool sealed = mkdir("/selftest", 0700) < 0 && errno == EROFS;

	measured(probe, sealed, "the root %s be written", sealed ? "cannot" : "can");
	check_restrictions(probe, places, check_mount_table(probe, places));
	check_overlays(probe, places);
	measured(probe, !key, "the signing key is %s", key ? "visible" : "absent");
}
