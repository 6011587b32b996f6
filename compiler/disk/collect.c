/* Removes the parts of a store. Sandboxes wrote them: see tree_remove. When in doubt, a part stays.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "compiler/disk/disk.h"
#include "executor/lib/findings/tell.h"
#include "executor/lib/store/enginestore.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static bool is_locked(const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0;
}

/* Each entry of `directory`/`name` is a stage or a kept layer. */
static bool has_locked_layer(const char *directory, const char *name)
{
	json_auto_t *layers = paths_in(directory, name);
	json_t *layer;

	FOR_EACH (layer, layers)
		if (is_locked(json_string_value(layer), "upper") ||
		    is_locked(json_string_value(layer), "ledger"))
			return true;
	return false;
}

/* These locks are held by `snugc changes`, by version 0.1.0, and by a run whose helper died. */
static bool has_locked_part(const char *store)
{
	AUTO_FREE char *path = format("%s/engine/lock", store);
	AUTO_CLOSE int engine = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	json_auto_t *workspaces = store_workspaces(store);
	json_t *workspace;

	FOR_EACH (workspace, workspaces)
		if (has_locked_layer(json_string_value(workspace), "staged"))
			return true;
	return has_locked_layer(store, "layers") || store_is_locked(engine, STORE_MOUNTED);
}

bool store_is_claimed(const char *store)
{
	return is_locked(store, ".");
}

/* No run starts on the store while the descriptor is open. Returns -1 if one is using it. */
static int lock_store(struct project *project)
{
	int store = open(project->store, DIRECTORY_FLAGS);

	if (store < 0) {
		warning("cannot open %s: %m; check its owner and mode", project->store);
	} else if (flock(store, LOCK_EX | LOCK_NB) < 0 || has_locked_part(project->store)) {
		project->state = STATE_IN_USE;
		close_fd(&store);
	}
	return store;
}

static const char *why_changes_stay(const struct project *project)
{
	json_auto_t *workspaces = store_workspaces(project->store);
	const char *reason = NULL;
	json_t *workspace;

	FOR_EACH (workspace, workspaces) {
		if (workspace_has_waiting(json_string_value(workspace)))
			return "changes wait; see `snugc changes --all`";
		if (workspace_can_undo(json_string_value(workspace)))
			reason = "an apply or a discard can be undone for seven days";
	}
	return reason;
}

static bool lies_outside(const char *path, const char *target)
{
	return !path || !target || !path_within(path, target);
}

/* A baseline is left by a run that was killed, and stands for findings that are still to be made.
 */
static bool concerns_others(const struct record *records, const char *target)
{
	json_auto_t *findings = findings_waiting(records);
	json_t *item;

	FOR_EACH (item, findings)
		if (lies_outside(text(item, "path"), target))
			return true;
	for (; records; records = records->next)
		FOR_EACH (item, member(member(records->baseline, "subject"), "roots"))
			if (lies_outside(json_string_value(item), target))
				return true;
	return false;
}

static const char *why_findings_stay(const struct project *project)
{
	AUTO_FREE char *directory = format("%s/guard/records", project->store);

	if (concerns_others(records_open(directory, 0), project->target))
		return "some concern other directories; see `snugc guard` with this path";
	return NULL;
}

/* The engine wrote this directory. One that cannot be read may hold volumes. */
static bool may_have_volumes(const char *store)
{
	AUTO_FREE char *path = format("%s/engine/volumes", store);
	AUTO_CLOSE int fd = open(path, DIRECTORY_FLAGS);
	bool is_absent = fd < 0 && errno == ENOENT;
	json_auto_t *entries = directory_entries(fd);

	return entries ? json_object_size(entries) > 0 : !is_absent;
}

/* A project that was moved looks like one that was deleted, and these cannot be made again. */
static const char *why_data_stays(const struct project *project, enum part_kind kind)
{
	if (project->is_given_up)
		return NULL;
	if (kind == PART_CONTAINERS ? may_have_volumes(project->store) : project->set_up != NULL)
		return "the project may only have been moved; if not, use --gone";
	return NULL;
}

static const char *why_it_stays(const struct project *project, enum part_kind kind)
{
	switch (kind) {
	case PART_CACHES:
	case PART_HISTORY:
	case PART_CONTAINERS:
		return why_data_stays(project, kind);
	case PART_CHANGES:
		return why_changes_stay(project);
	case PART_FINDINGS:
		return why_findings_stay(project);
	case PART_OTHER:
		return "this version of snug does not know these files";
	case PART_SET_UP:
		return "it is your own file, to remove or to edit";
	default:
		return NULL;
	}
}

static bool remove_part(const struct project *project, int store, enum part_kind kind)
{
	json_auto_t *entries = directory_entries(store);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (part_of_entry(name) == kind && !tree_remove(store, name)) {
			warning("cannot remove %s/%s: %m; `snugc doctor` checks your subordinate ids",
				project->store, name);
			return false;
		}
	return true;
}

/* The owner goes last, so that what a kill leaves is still known to be this project's. */
static bool remove_parts(struct project *project, int store, bool dry_run)
{
	bool done = true, any_stays = false;

	for (enum part_kind kind = 0; kind < PART_WORKTREE; kind++) {
		struct part *part = &project->parts[kind];

		if (!part->exists)
			continue;
		part->reason = why_it_stays(project, kind);
		part->removed = !part->reason && (dry_run || remove_part(project, store, kind));
		done &= part->removed || part->reason;
		any_stays |= !part->removed;
	}
	if (!dry_run && !any_stays && remove_part(project, store, PART_COUNT))
		rmdir(project->store);
	return done;
}

static bool remove_worktree_note(struct project *project, bool dry_run)
{
	bool removed = dry_run || unlink(project->worktree) == 0 || errno == ENOENT;

	if (!removed)
		warning("cannot remove %s: %m; check its directory's mode", project->worktree);
	project->parts[PART_WORKTREE].removed = removed;
	return removed;
}

bool project_collect(struct project *project, bool dry_run)
{
	AUTO_CLOSE int store = project->store ? lock_store(project) : -1;
	bool done;

	/* It may have come back, and a run may have come and gone, while the sizes were taken. */
	if (project_state(project) == STATE_PRESENT)
		project->state = STATE_PRESENT;
	if (project->state != STATE_GONE)
		return true;
	project->parts[PART_SET_UP].reason = why_it_stays(project, PART_SET_UP);
	done = !project->store || (store >= 0 && remove_parts(project, store, dry_run));
	return done && (!project->worktree || remove_worktree_note(project, dry_run));
}

bool project_drop_layers(struct project *project, bool dry_run)
{
	struct part *layers = &project->parts[PART_LAYERS];
	AUTO_CLOSE int store = layers->exists ? lock_store(project) : -1;

	layers->removed = store >= 0 && (dry_run || remove_part(project, store, PART_LAYERS));
	return layers->removed || !layers->exists;
}
