/* Holds a run's staged changes against other users, and says at its end what is waiting. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/staged/listing.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"

struct tally {
	size_t changes, held;
	size_t repositories; /* with commits that wait; each is one of the changes */
	struct sample listed;
	bool more; /* some directory could not be read */
};

static char *own_workspace(const struct service *service)
{
	return workspace_path(variable(service->variables, "store"),
			      variable(service->variables, "name"));
}

static char *review_command(const struct service *service)
{
	const char *name = variable(service->variables, "name");

	return name && *name ? format("snugc changes --name %s", name) : format("snugc changes");
}

static void open_workspace(const struct service *service)
{
	AUTO_FREE char *path = own_workspace(service);

	store_claim(service->variables);
	workspace_expire(path);
	workspace_disown(service->variables);
	workspace_bind(path, variable(service->variables, "target"));
}

static void refuse_unfinished(const struct service *service)
{
	AUTO_FREE char *path = own_workspace(service), *command = review_command(service);

	if (workspace_is_unfinished(path))
		die("an apply, discard or undo was interrupted; run `%s` in %s to take it back",
		    command, variable(service->variables, "target"));
}

/* After a run that was cut short, `began` stays, since that run's changes have no bases yet. */
static void begin(struct stage *stage, const char *root)
{
	if (stage->root && stage_is_empty(stage))
		stage_clear(stage);
	if ((!stage->root || stage->ended) && !ledger_add_time(stage, "began", file_time_now()))
		die("cannot write %s/ledger: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
	if (!stage->root)
		ledger_note(stage, "root", root);
}

static void watch_paths(const struct service *service, struct stage *stage)
{
	json_t *template;
	size_t index;

	json_array_foreach (json_object_get(service->config, "hold"), index, template) {
		AUTO_FREE char *path = NULL;

		if (!json_is_string(template))
			die("`hold` must list paths; compile the plan again");
		path = pattern_expand(service->variables, json_string_value(template));
		if (!json_object_get(stage->watched, path))
			ledger_note(stage, "watch", path);
	}
}

static void take(struct service *service, struct stage *stage, json_t *mount)
{
	const char *at = variable(mount, "at"), *source = variable(mount, "source");
	AUTO_FREE char *store = stage_store_path(service->variables, mount);
	AUTO_FREE char *named = expand(service->variables, source ? source : at);
	AUTO_FREE char *root = realpath(named, NULL);

	if (!root && json_is_true(json_object_get(mount, "optional")))
		return;
	if (!root)
		die("the plan is stale: cannot open %s: %m; restore it, or compile the plan again",
		    named);
	stage_open(stage, store);
	if (!stage_lock(stage))
		die("the staged changes to %s are in use by another run or by `snugc changes`; "
		    "wait for it to end, or give this run changes of its own with --name",
		    root);
	refuse_unfinished(service);
	layer_reclaim(stage->directory, "the staged changes");
	layer_mark(stage->directory, store, service->plan);
	begin(stage, root);
	if (strcmp(stage->root, root) != 0)
		die("%s now leads to %s, while changes to %s are waiting; apply or discard them "
		    "with `snugc changes`",
		    named, root, stage->root);
	stage_open_tops(stage);
	watch_paths(service, stage);
	git_freeze(stage, variable(service->variables, "target"));
	service_give_store(service, at, store);
}

static void allow_access(struct stage *stage)
{
	AUTO_FREE char *upper = format("%s/upper", stage->store);
	AUTO_FREE char *bases = format("%s/" GIT_BASES, stage->store);

	confine_allow_reading(stage->root);
	confine_allow_removing(upper);
	confine_allow_removing(bases);
	stage->confined = true;
}

/*
 * A copy that is no different would hide what the host does to that file later. Below a directory
 * that covers the host's, removing an entry would stage its deletion.
 */
static void drop_copies(struct stage *stage, const struct change *directory, int upper)
{
	FOR_CHILDREN (c, directory) {
		bool is_directory = S_ISDIR(c->staged.mode);

		if (c->git == GIT_DATA)
			continue;
		if (is_directory && !c->covers) {
			AUTO_CLOSE int inside = openat(upper, c->name, DIRECTORY_FLAGS);

			drop_copies(stage, c, inside);
		}
		if (c->differs || (c->covers && c->children) || stop_requested)
			continue;
		if (S_ISREG(c->staged.mode) && is_later(c->staged.modified, c->host.modified))
			ledger_add_touched(stage, c->path, c->staged.modified);
		if (unlinkat(upper, c->name, is_directory ? AT_REMOVEDIR : 0) == 0)
			ledger_add(stage, "forget", c->path);
	}
}

static void finish(struct stage *stage, const char *target, struct tally *tally)
{
	struct change *top = stage_scan(stage);
	size_t repositories;

	/* Without these, conflicts are still found, by ctime alone. */
	bases_note(stage, top);
	repositories = git_thaw(stage, top);
	tally->repositories += repositories;
	tally->changes += repositories;
	list_changes(&tally->listed, stage, top, target);
	drop_copies(stage, top, stage->top[UPPER]);
	for (const struct change *c = top; c; c = change_next(c)) {
		tally->changes += c->differs;
		tally->held += c->differs && c->held;
		tally->more = tally->more || c->trouble;
	}
}

/* This process has read what the sandbox wrote, so snugx writes the record for it. */
static void report_for_record(struct tally *tally)
{
	json_t *event = json_pack("{ss sI sb}", "event", "staged", "repositories",
				  (json_int_t)tally->repositories, "complete",
				  !tally->more && !stop_requested);
	json_auto_t *message = json_pack("{so}", "record", event);

	sample_put(&tally->listed, event, "changes");
	service_report(message);
}

static void report(const struct service *service, const struct tally *tally)
{
	AUTO_FREE char *held = tally->held ? format(" (%zu held back)", tally->held) : NULL;
	AUTO_FREE char *command = review_command(service);
	const char *target = variable(service->variables, "target");

	if (stop_requested)
		warning("the changes were not counted, but all are kept; see `%s` in %s", command,
			target);
	else if (tally->changes)
		warning("%s%zu %s waiting%s; see `%s` in %s", tally->more ? "at least " : "",
			tally->changes, tally->changes == 1 ? "change is" : "changes are",
			held ? held : "", command, target);
}

int main(void)
{
	struct tally tally = { .listed = sample_begin() };
	struct service service;
	struct stage *stages;
	size_t index, count = 0;
	json_t *mounts, *mount;

	service_open(&service);
	program_name = "snug";
	open_workspace(&service);
	mounts = json_object_get(service.plan, "mounts");
	stages = allocate(json_array_size(mounts) + 1, sizeof(*stages));
	json_array_foreach (mounts, index, mount)
		if (strcmp(variable(mount, "kind"), "staged") == 0) {
			take(&service, &stages[count], mount);
			count += stages[count].root != NULL;
		}
	for (size_t i = 0; i < count; i++)
		allow_access(&stages[i]);
	confine(CONFINE_READ | CONFINE_REMOVE);
	service_ready(&service);
	service_wait_for_end();
	stop_on_signals();
	for (size_t i = 0; i < count; i++)
		finish(&stages[i], variable(service.variables, "target"), &tally);
	report_for_record(&tally);
	report(&service, &tally);
	_exit(0);
}
