#include "executor/lib/store/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

enum { MAX_PROJECT_BYTES = 8192, KEPT_SECONDS = 7 * 24 * 60 * 60 };

char *workspace_path(const char *store, const char *name)
{
	return name && *name ? format("%s/named/%s", store, name) : format("%s", store);
}

char *stage_store_path(const json_t *variables, const json_t *mount)
{
	const char *template = variable(mount, "store"), *name = variable(variables, "name");
	AUTO_FREE char *planned = NULL, *workspace = NULL;

	if (!template)
		die("a staged mount has no store; compile the plan again");
	planned = expand(variables, template);
	if (!name || !*name)
		return format("%s", planned);
	workspace = workspace_path(variable(variables, "store"), name);
	return format("%s/staged/%s", workspace, basename(planned));
}

/* The file holds the identity, a space and the path. */
static void read_project(struct workspace *workspace, int directory)
{
	AUTO_BYTES struct bytes content = { 0 };
	const char *space = content_read(directory, "project", S_IFREG, MAX_PROJECT_BYTES, &content)
				    ? strchr(content.data, ' ')
				    : NULL;

	if (!space)
		return;
	workspace->identity = format("%.*s", (int)(space - content.data), content.data);
	workspace->target = format("%s", space + 1);
}

void workspace_open(struct workspace *workspace, const char *path)
{
	AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int staged = openat(directory, "staged", DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(staged);
	AUTO_FREE const char **names = sorted_keys(entries);

	*workspace = (struct workspace){ .path = format("%s", path) };
	read_project(workspace, directory);
	workspace->stages = allocate(json_object_size(entries) + 1, sizeof(*workspace->stages));
	for (const char **name = names; *name; name++) {
		AUTO_FREE char *store = format("%s/staged/%s", path, *name);

		stage_open(&workspace->stages[workspace->count++], store);
	}
}

void workspace_close(struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->count; i++)
		stage_close(&workspace->stages[i]);
	free(workspace->stages);
	free(workspace->path);
	free(workspace->target);
	free(workspace->identity);
}

bool workspace_lock(struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->count; i++)
		if (!workspace->stages[i].locked && !stage_lock(&workspace->stages[i]))
			return false;
	return true;
}

bool workspace_has_changes(const struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->count; i++)
		if (workspace->stages[i].root && !stage_is_empty(&workspace->stages[i]))
			return true;
	return false;
}

bool workspace_is_unfinished(const char *path)
{
	AUTO_CLOSE int directory = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	return fstatat(directory, RECORD_PENDING, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool workspace_has_waiting(const char *path)
{
	AUTO_FREE char *staged = format("%s/staged", path);
	AUTO_CLOSE int stages = open(staged, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(stages);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_CLOSE int directory = openat(stages, name, DIRECTORY_FLAGS);

		if (!stage_is_empty(&(struct stage){ .directory = directory }))
			return true;
	}
	return workspace_is_unfinished(path);
}

static bool is_recent(int undo, const char *name)
{
	struct version version;

	return version_read(undo, name, &version) &&
	       time(NULL) - version.modified.tv_sec <= KEPT_SECONDS;
}

bool workspace_can_undo(const char *path)
{
	AUTO_FREE char *undo = format("%s/undo", path);
	AUTO_CLOSE int directory = open(undo, DIRECTORY_FLAGS);
	bool is_absent = directory < 0 && errno == ENOENT;
	json_auto_t *entries = directory_entries(directory);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (is_recent(directory, name))
			return true;
	return !entries && !is_absent;
}

void workspace_expire(const char *path)
{
	AUTO_FREE char *undo = format("%s/undo", path);
	AUTO_CLOSE int directory = workspace_is_unfinished(path) ? -1 : open(undo, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *log = format("%s/log", name);

		if (is_recent(directory, name))
			continue;
		/* Without its log, what a kill leaves of it is no record. */
		if ((unlinkat(directory, log, 0) < 0 && errno != ENOENT) ||
		    !tree_remove_all(directory, name))
			warning("cannot remove %s/%s: %m; remove it yourself", undo, name);
	}
}

/* An inode number is used again at once, and a device's number may change at a boot. */
char *directory_identity(const char *path)
{
	struct statx s;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &s) <
		    0 ||
	    !S_ISDIR(s.stx_mode))
		return NULL;
	if (!(s.stx_mask & STATX_BTIME))
		return format("%ju", (uintmax_t)s.stx_ino);
	return format("%ju:%jd.%u", (uintmax_t)s.stx_ino, (intmax_t)s.stx_btime.tv_sec,
		      s.stx_btime.tv_nsec);
}

bool workspace_is_orphaned(const struct workspace *workspace, const char *target)
{
	AUTO_FREE char *identity = directory_identity(target);

	return !identity || (workspace->identity && strcmp(workspace->identity, identity) != 0);
}

bool workspace_belongs_to(const char *path, const char *identity)
{
	AUTO_CLOSE int directory = open(path, O_PATH | O_CLOEXEC);
	struct workspace workspace = { 0 };
	bool belongs;

	read_project(&workspace, directory);
	belongs = workspace.identity && strcmp(workspace.identity, identity) == 0;
	workspace_close(&workspace);
	return belongs;
}

char *workspace_target(const char *path)
{
	AUTO_CLOSE int directory = open(path, O_PATH | O_CLOEXEC);
	struct workspace workspace = { 0 };

	read_project(&workspace, directory);
	free(workspace.identity);
	return workspace.target;
}

void workspace_bind(const char *path, const char *target)
{
	AUTO_FREE char *identity = directory_identity(target);
	AUTO_FREE char *text = format("%s %s", identity ? identity : "-", target);
	AUTO_FREE char *file = format("%s/project", path);
	AUTO_FREE char *draft = format("%s.%d", file, getpid());
	AUTO_BYTES struct bytes old = { 0 };
	AUTO_CLOSE int fd = -1;

	if (content_read(AT_FDCWD, file, S_IFREG, MAX_PROJECT_BYTES, &old) &&
	    strcmp(old.data, text) == 0)
		return;
	if (make_directories(path))
		fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0 || !write_all(fd, text, strlen(text)) || rename(draft, file) < 0)
		die("cannot write %s: %m; make room there, or set XDG_DATA_HOME", file);
}

/* "project" is linked first and unlinked last, so no kill leaves changes without their owner. */
void workspace_move(const struct workspace *workspace, const char *path)
{
	AUTO_CLOSE int from = open(workspace->path, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int to = make_directories(path) ? open(path, O_PATH | O_CLOEXEC) : -1;

	if (to < 0 ||
	    (linkat(from, "project", to, "project", 0) < 0 && errno != ENOENT && errno != EEXIST) ||
	    (renameat(from, "undo", to, "undo") < 0 && errno != ENOENT) ||
	    (renameat(from, "staged", to, "staged") < 0 && errno != ENOENT) ||
	    (unlinkat(from, "project", 0) < 0 && errno != ENOENT))
		die("cannot move %s to %s: %m; make room there, and try again", workspace->path,
		    path);
}

char *workspace_set_aside(const struct workspace *workspace, const char *store)
{
	for (unsigned int number = 1;; number++) {
		char *name = format(FORMER_PREFIX "%u", number);
		AUTO_FREE char *path = workspace_path(store, name);

		if (access(path, F_OK) < 0 || rmdir(path) == 0) {
			workspace_move(workspace, path);
			return name;
		}
		free(name);
	}
}

bool workspace_remove_if_unused(const struct workspace *workspace)
{
	AUTO_CLOSE int directory = open(workspace->path, O_PATH | O_CLOEXEC);

	return !workspace_has_changes(workspace) &&
	       (unlinkat(directory, "undo", AT_REMOVEDIR) == 0 || errno == ENOENT) &&
	       tree_remove(directory, "staged") && tree_remove(directory, "project");
}

void workspace_disown(const json_t *variables)
{
	const char *store = variable(variables, "store"), *target = variable(variables, "target");
	AUTO_FREE char *path = workspace_path(store, variable(variables, "name"));
	AUTO_FREE char *name = NULL;
	struct workspace workspace;

	workspace_open(&workspace, path);
	if (workspace.identity && workspace_is_orphaned(&workspace, target)) {
		if (!workspace_lock(&workspace))
			die("a run still uses the changes to an earlier project at %s; wait for it "
			    "to end, or choose another --name",
			    target);
		if (!workspace_remove_if_unused(&workspace))
			name = workspace_set_aside(&workspace, store);
		if (name && workspace_has_changes(&workspace))
			warning("changes to an earlier project at %s are set aside; see `snugc "
				"changes --name %s`",
				target, name);
	}
	workspace_close(&workspace);
}
