/* Holds a run's staged changes against other users, and says at its end what is waiting. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

struct tally {
	size_t changes, held;
	bool more; /* some directory could not be read */
};

static void note(struct stage *stage, const char *kind, const char *value)
{
	if (!ledger_add(stage, kind, value))
		die("cannot write %s/ledger: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
}

static bool is_empty(struct stage *stage)
{
	json_auto_t *entries = NULL;

	stage_open_tops(stage);
	entries = directory_entries(stage->top[UPPER]);
	return entries && json_object_size(entries) == 0;
}

static void begin(struct stage *stage, const char *root)
{
	struct timespec now = file_time_now();
	AUTO_FREE char *began = format("%jd.%09ld", (intmax_t)now.tv_sec, now.tv_nsec);

	if (stage->root)
		stage_clear(stage);
	note(stage, "began", began);
	note(stage, "root", root);
	stage_open_tops(stage);
}

static void watch_path(struct stage *stage, const char *path)
{
	const char *rest = path ? path_within(path, stage->root) : NULL;

	if (path && path_within(stage->root, path))
		rest = "";
	if (!rest)
		return;
	rest += *rest == '/';
	if (!json_object_get(stage->watched, rest))
		note(stage, "watch", rest);
}

/* A hook is often a link to a script elsewhere in the project. */
static void watch_links_in(struct stage *stage, const char *directory)
{
	AUTO_CLOSE int fd = open(directory, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(fd);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *path = format("%s/%s", directory, name);
		AUTO_FREE char *real =
			json_integer_value(type) == DT_LNK ? realpath(path, NULL) : NULL;

		if (real && !path_within(stage->root, real))
			watch_path(stage, real);
	}
}

static void watch_paths(const struct service *service, struct stage *stage)
{
	json_t *template;
	size_t index;

	json_array_foreach (json_object_get(service->config, "hold"), index, template) {
		AUTO_FREE char *path = NULL, *real = NULL;

		if (!json_is_string(template))
			die("`hold` must list paths; compile the plan again");
		path = expand(service->variables, json_string_value(template));
		real = realpath(path, NULL);
		watch_path(stage, path);
		watch_path(stage, real);
		if (real)
			watch_links_in(stage, real);
	}
}

static void take(const struct service *service, struct stage *stage, json_t *mount)
{
	const char *store, *at, *source = NULL;
	AUTO_FREE char *named = NULL, *root = NULL;

	if (json_unpack(mount, "{ss ss s?s}", "store", &store, "at", &at, "source", &source) < 0)
		die("a staged mount has no store; compile the plan again");
	named = expand(service->variables, source ? source : at);
	root = realpath(named, NULL);
	if (!root && json_is_true(json_object_get(mount, "optional")))
		return;
	if (!root)
		die("the plan is stale: cannot open %s: %m; restore it, or compile the plan again",
		    named);
	stage_open(stage, expand(service->variables, store));
	if (!stage_lock(stage))
		die("the staged changes to %s are in use by another run or by `snugc changes`; "
		    "wait for it to end",
		    root);
	if (!stage->root || is_empty(stage))
		begin(stage, root);
	if (strcmp(stage->root, root) != 0)
		die("%s now leads to %s, while changes to %s are waiting; apply or discard them "
		    "with `snugc changes`",
		    named, root, stage->root);
	watch_paths(service, stage);
}

static void allow_access(struct stage *stage)
{
	AUTO_FREE char *upper = format("%s/upper", stage->store);

	confine_allow_reading(stage->root);
	confine_allow_removing(upper);
	stage->confined = true;
}

/*
 * A copy that is no different would hide what the host does to that file later. Below a directory
 * that covers the host's, removing an entry would stage its deletion.
 */
static void drop_copies(const struct change *directory, int upper)
{
	FOR_CHILDREN (c, directory) {
		bool is_directory = S_ISDIR(c->staged.mode);

		if (is_directory && !c->covers) {
			AUTO_CLOSE int inside = openat(upper, c->name, DIRECTORY_FLAGS);

			drop_copies(c, inside);
		}
		if (!c->differs && !(c->covers && c->children))
			unlinkat(upper, c->name, is_directory ? AT_REMOVEDIR : 0);
	}
}

static void finish(struct stage *stage, struct tally *tally)
{
	const struct change *top = stage_scan(stage);

	/* Without these, conflicts are still found, by ctime alone. */
	ledger_add_bases(stage, top);
	drop_copies(top, stage->top[UPPER]);
	for (const struct change *c = top; c; c = change_next(c)) {
		tally->changes += c->differs;
		tally->held += c->differs && c->held;
		tally->more = tally->more || c->trouble;
	}
}

static void report(const struct service *service, const struct tally *tally)
{
	AUTO_FREE char *held = tally->held ? format(" (%zu held back)", tally->held) : NULL;

	program_name = "snug";
	if (tally->changes)
		warning("%s%zu %s waiting%s; see `snugc changes` in %s",
			tally->more ? "at least " : "", tally->changes,
			tally->changes == 1 ? "change is" : "changes are", held ? held : "",
			variable(service->variables, "target"));
}

int main(void)
{
	struct tally tally = { 0 };
	struct service service;
	struct stage *stages;
	size_t index, count = 0;
	json_t *mounts, *mount;

	service_open(&service);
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
	for (size_t i = 0; i < count; i++)
		finish(&stages[i], &tally);
	report(&service, &tally);
	_exit(0);
}
