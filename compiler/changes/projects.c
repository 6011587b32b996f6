/* The workspaces of all projects, and of those that were moved or deleted. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "compiler/report/output.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/entries.h"

/* `name` is "" for a target's own workspace. */
typedef void visitor(const char *store, const char *name, void *context);

static void visit_store(const char *store, visitor *visit, void *context)
{
	AUTO_FREE char *path = format("%s/named", store);
	AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	AUTO_FREE const char **names = sorted_keys(entries);

	visit(store, "", context);
	for (const char **name = names; *name; name++)
		visit(store, *name, context);
}

static void visit_all(const json_t *variables, visitor *visit, void *context)
{
	AUTO_FREE char *path = format("%s/targets", variable(variables, "data"));
	AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *store = format("%s/%s", path, name);

		visit_store(store, visit, context);
	}
}

/* Version 0.1.0 did not write the target down. It is most often a stage's root, or above one. */
static char *target_of(const struct workspace *workspace, const char *store)
{
	const char *root = NULL;

	if (workspace->target)
		return format("%s", workspace->target);
	for (size_t i = 0; i < workspace->count; i++) {
		root = workspace->stages[i].root ? workspace->stages[i].root : root;
		for (size_t end = root ? strlen(root) : 0; end > 0; end--) {
			AUTO_FREE char *above = format("%.*s", (int)end, root);

			if (store_is_for(store, above))
				return format("%s", above);
		}
	}
	return root ? format("%s", root) : NULL;
}

static size_t count_changes(struct session *session)
{
	size_t count = 0;

	session_scan(session);
	FOR_REVIEWS (review, session) {
		count += git_count_waiting(review->stage, review->top);
		for (const struct change *c = review->top; c; c = change_next(c))
			count += c->differs;
	}
	return count;
}

/* `found` is by target and name, so that its keys sort as the list should. */
static void add_if_waiting(const char *store, const char *name, void *found)
{
	AUTO_FREE char *path = workspace_path(store, name), *target = NULL, *key = NULL;
	struct session session = { 0 };
	size_t count = 0;

	workspace_expire(path);
	workspace_open(&session.workspace, path);
	session.request.target = target = target_of(&session.workspace, store);
	if (target && workspace_has_changes(&session.workspace))
		count = count_changes(&session);
	if (count) {
		key = format("%s\n%s", target, name);
		bytes_put(found, key,
			  json_pack("{so so sI sb}", "target", output_string(target), "name",
				    *name ? output_string(name) : json_null(), "changes",
				    (json_int_t)count, "gone",
				    workspace_is_orphaned(&session.workspace, target)));
	}
	session_close(&session);
}

static void print_workspace(const json_t *entry)
{
	json_int_t count = json_integer_value(json_object_get(entry, "changes"));

	output_text(STYLE_PLAIN, variable(entry, "target"));
	if (variable(entry, "name")) {
		fputs(" --name ", stdout);
		output_text(STYLE_PLAIN, variable(entry, "name"));
	}
	printf(": %lld change%s", count, count == 1 ? "" : "s");
	if (json_is_true(json_object_get(entry, "gone")))
		output_text(STYLE_YELLOW, "  (the project was moved or deleted)");
	putchar('\n');
}

void projects_list(const json_t *variables, json_t *array)
{
	json_auto_t *found = json_object();
	AUTO_FREE const char **keys = NULL;

	visit_all(variables, add_if_waiting, found);
	keys = sorted_keys(found);
	for (const char **key = keys; *key; key++)
		if (array)
			json_array_append(array, json_object_get(found, *key));
		else
			print_workspace(json_object_get(found, *key));
}

static void point_to(const char *store, const char *name, void *any)
{
	AUTO_FREE char *path = workspace_path(store, name);
	struct workspace workspace;

	workspace_open(&workspace, path);
	if (workspace_has_changes(&workspace)) {
		warning("other changes wait here; see `snugc changes%s%s`", *name ? " --name " : "",
			name);
		*(bool *)any = true;
	}
	workspace_close(&workspace);
}

bool project_point_to_others(const json_t *variables)
{
	bool any = false;

	visit_store(variable(variables, "store"), point_to, &any);
	return any;
}

/* Makes room for a workspace called `name`. If changes wait under that name, there is none. */
static bool vacate(const char *store, const char *name)
{
	AUTO_FREE char *path = workspace_path(store, name);
	struct workspace workspace;
	bool is_free;

	workspace_open(&workspace, path);
	is_free = workspace_lock(&workspace) && !workspace_has_changes(&workspace);
	if (is_free && workspace.count && !workspace_remove_if_unused(&workspace))
		free(workspace_set_aside(&workspace, store));
	workspace_close(&workspace);
	return is_free;
}

static void give_to_target(struct workspace *workspace, const char *old_target, const char *name,
			   const json_t *variables)
{
	const char *target = variable(variables, "target"), *store = variable(variables, "store");
	AUTO_FREE char *path = NULL, *other_name = NULL;

	FOR_ITEMS (stage, workspace->stages, workspace->count) {
		AUTO_FREE char *root =
			stage->root ? path_moved(stage->root, old_target, target) : NULL;

		watches_move(stage, stage->watched, old_target, target);
		if (root)
			ledger_note(stage, "root", root);
	}
	if (vacate(store, name)) {
		path = workspace_path(store, name);
		workspace_move(workspace, path);
	} else {
		other_name = workspace_set_aside(workspace, store);
		name = other_name;
		path = workspace_path(store, name);
	}
	workspace_bind(path, target);
	if (workspace_has_changes(workspace))
		warning("the changes made in %s now wait in %s; see `snugc changes%s%s` there",
			old_target, target, *name ? " --name " : "", name);
}

static const char *name_to_return_to(const char *name)
{
	return !name || strncmp(name, FORMER_PREFIX, strlen(FORMER_PREFIX)) == 0 ? "" : name;
}

void project_recover(struct session *session, const char *name, const json_t *variables)
{
	const char *old_target = session->request.target;

	if (!workspace_has_changes(&session->workspace))
		die("no change is waiting in %s; see `snugc changes --all`", old_target);
	if (!workspace_is_orphaned(&session->workspace, old_target))
		die("%s is still there; use `snugc changes apply` in it", old_target);
	give_to_target(&session->workspace, old_target, name_to_return_to(name), variables);
}

struct search {
	const json_t *variables;
	char *identity;
};

static void follow_if_same(const char *store, const char *name, void *context)
{
	const struct search *search = context;
	AUTO_FREE char *path = workspace_path(store, name);
	struct workspace workspace;

	if (strcmp(store, variable(search->variables, "store")) == 0 ||
	    !workspace_belongs_to(path, search->identity))
		return;
	workspace_open(&workspace, path);
	/* A bind mount gives one directory a second path. */
	if (workspace.target && workspace_is_orphaned(&workspace, workspace.target) &&
	    workspace_lock(&workspace))
		give_to_target(&workspace, workspace.target, name_to_return_to(name),
			       search->variables);
	workspace_close(&workspace);
}

/* Without a time of birth, a new directory could pass for one that was deleted. */
void project_follow_move(const json_t *variables)
{
	AUTO_FREE char *identity = directory_identity(variable(variables, "target"));

	if (identity && strchr(identity, ':'))
		visit_all(variables, follow_if_same, &(struct search){ variables, identity });
}
