/*
 * Finds the stores and the set-ups, and the project of each. Version 0.1.0 wrote no owner, so a
 * path is looked for in all that may hold one. It counts only if its hash is the store's name.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/changes.h"
#include "compiler/disk/disk.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"
#include "grammar/toml.h"

json_t *paths_in(const char *directory, const char *name)
{
	AUTO_FREE char *parent = format("%s/%s", directory, name);
	AUTO_CLOSE int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = directory_entries(fd);
	AUTO_FREE const char **names = sorted_keys(entries);
	json_t *paths = json_array();

	for (const char **entry = names; *entry; entry++) {
		AUTO_FREE char *path = format("%s/%s", parent, *entry);

		append(paths, json_string_nocheck(path));
	}
	return paths;
}

json_t *store_workspaces(const char *store)
{
	json_t *workspaces = paths_in(store, "named");

	append(workspaces, json_string_nocheck(store));
	return workspaces;
}

/* Offers a path, and each directory above it. */
static void offer(struct project *project, const char *path)
{
	for (size_t end = path && path[0] == '/' ? strlen(path) : 0; end && !project->target;
	     end--) {
		AUTO_FREE char *above =
			!path[end] || path[end] == '/' ? format("%.*s", (int)end, path) : NULL;

		if (above && store_is_for(project->store, above))
			project->target = format("%s", above);
	}
}

static struct bytes file_in(const char *directory, const char *name, size_t limit)
{
	AUTO_CLOSE int fd = open(directory, O_PATH | O_CLOEXEC);
	struct bytes content = { 0 };

	content_read(fd, name, S_IFREG, limit, &content);
	return content;
}

/* stage_open would make files, and a dry run changes nothing. */
static void offer_root(struct project *project, const char *path)
{
	AUTO_BYTES struct bytes ledger = file_in(path, "ledger", SIZE_MAX);
	struct stage stage = {
		.directory = -1, .ledger = -1, .copies = -1, .journal = -1, .top = { -1, -1 }
	};

	ledger_parse(&stage, ledger.data, ledger.length);
	offer(project, stage.root);
	stage_close(&stage);
}

static void offer_from_workspaces(struct project *project)
{
	json_auto_t *workspaces = store_workspaces(project->store);
	json_t *workspace, *stage;

	FOR_EACH (workspace, workspaces) {
		AUTO_FREE char *target = workspace_target(json_string_value(workspace));
		json_auto_t *stages = paths_in(json_string_value(workspace), "staged");

		offer(project, target);
		FOR_EACH (stage, stages)
			if (!project->target)
				offer_root(project, json_string_value(stage));
	}
}

/* The writable list names its entries as stores and worktrees' notes are named. May be NULL. */
static char *listed_path(const json_t *variables, const char *file)
{
	AUTO_FREE char *entry =
		format("%s/writable/%s", variable(variables, "state"), basename(file));

	return link_read(AT_FDCWD, entry);
}

static void find_target(struct project *project, const json_t *variables)
{
	json_auto_t *owner = owner_read(project->store);
	AUTO_BYTES struct bytes engines = file_in(project->store, "engine/target", PATH_MAX);
	AUTO_FREE char *listed = listed_path(variables, project->store),
		       *here = realpath(".", NULL);

	/* With no target, none of it is removed unasked. */
	if (number(owner, "format") > OWNER_FORMAT)
		return;
	offer(project, text(owner, "target"));
	if (project->target && text(owner, "disk"))
		project->disk = format("%s", text(owner, "disk"));
	offer(project, engines.data);
	offer(project, listed);
	offer(project, here);
	if (!project->target)
		offer_from_workspaces(project);
}

static void note_parts(struct project *project)
{
	AUTO_CLOSE int store = open(project->store, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(store);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (part_of_entry(name) != PART_COUNT)
			project->parts[part_of_entry(name)].exists = true;
}

static void add_store(struct projects *projects, const char *store, const json_t *variables)
{
	struct project *project = &projects->items[projects->count];
	struct stat status;

	if (lstat(store, &status) < 0 || !S_ISDIR(status.st_mode))
		return;
	projects->count++;
	project->store = format("%s", store);
	find_target(project, variables);
	note_parts(project);
}

/* A note does not hold its own path. With no store and no place on the list, it is passed over. */
static void add_worktree(struct projects *projects, const char *note, const json_t *variables)
{
	AUTO_FREE char *listed = listed_path(variables, note);
	struct project *found = NULL;

	FOR_ITEMS (project, projects->items, projects->count)
		if (project->store && strcmp(basename(project->store), basename(note)) == 0)
			found = project;
	if (!found && listed && listed[0] == '/' && store_is_for(note, listed)) {
		found = &projects->items[projects->count++];
		found->target = format("%s", listed);
	}
	if (!found)
		return;
	found->worktree = format("%s", note);
	found->parts[PART_WORKTREE].exists = true;
}

static struct project *project_at(struct projects *projects, const char *target)
{
	FOR_ITEMS (project, projects->items, projects->count)
		if (!project->set_up && (project->store || project->worktree) &&
		    store_is_for(project->store ? project->store : project->worktree, target))
			return project;
	return &projects->items[projects->count++];
}

static void add_set_up(struct projects *projects, const char *file)
{
	const char *suffix = strrchr(file, '.');
	AUTO_CLOSE int fd = -1;
	AUTO_FREE char *source = NULL, *target = NULL;
	json_auto_t *table = NULL;
	struct project *project;
	size_t length;

	if (basename(file)[0] == '.' || !suffix || strcmp(suffix, ".toml") != 0)
		return;
	fd = open(file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	source = fd < 0 ? NULL : read_all(fd, TOML_MAX_BYTES, &length);
	table = source ? toml_to_json(source) : NULL;
	if (!text(table, "directory") || text(table, "directory")[0] != '/') {
		warning("cannot tell which project %s sets up; give it `directory = \"/PATH\"`",
			file);
		return;
	}
	target = path_plain("/", text(table, "directory"));
	project = project_at(projects, target);
	if (!project->target)
		project->target = format("%s", target);
	project->set_up = format("%s", file);
	project->parts[PART_SET_UP] = (struct part){ .exists = true, .bytes = (json_int_t)length };
}

static int compare_projects(const void *left, const void *right)
{
	const struct project *a = left, *b = right;

	if (a->target && b->target)
		return strcmp(a->target, b->target);
	if (a->target || b->target)
		return a->target ? -1 : 1;
	return strcmp(a->store, b->store);
}

void projects_find(struct projects *projects, const json_t *variables)
{
	json_auto_t *stores = paths_in(variable(variables, "data"), "targets");
	json_auto_t *set_ups = paths_in(variable(variables, "config"), "projects");
	json_auto_t *notes = paths_in(variable(variables, "state"), "worktrees");
	size_t most = json_array_size(stores) + json_array_size(notes) + json_array_size(set_ups);
	json_t *path;

	*projects = (struct projects){ allocate(most + 1, sizeof(*projects->items)), 0 };
	FOR_EACH (path, stores)
		add_store(projects, json_string_value(path), variables);
	FOR_EACH (path, notes)
		add_worktree(projects, json_string_value(path), variables);
	FOR_EACH (path, set_ups)
		add_set_up(projects, json_string_value(path));
	FOR_ITEMS (project, projects->items, projects->count)
		project->state = project->store && store_is_claimed(project->store)
					 ? STATE_IN_USE
					 : project_state(project);
	qsort(projects->items, projects->count, sizeof(*projects->items), compare_projects);
}
