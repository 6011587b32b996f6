/* snugc engine list|gc: the container stores that runs have left. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/disk/disk.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/enginestore.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/json.h"

struct store {
	const char *directory;
	char *target;
	int lock;
};

static struct store store_open(const char *directory)
{
	AUTO_FREE char *lock = format("%s/lock", directory), *name = format("%s/target", directory);
	AUTO_CLOSE int fd = open(name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct store store = { directory, NULL,
			       open(lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600) };
	size_t length;

	if (store.lock < 0)
		die("cannot open %s: %m; check its owner and mode", lock);
	store.target = fd < 0 ? NULL : read_all(fd, PATH_MAX, &length);
	if (!store.target)
		store.target = format("%s", "");
	return store;
}

static void store_close(struct store *store)
{
	free(store->target);
	close_fd(&store->lock);
}

static bool target_is_gone(const struct store *store)
{
	AUTO_FREE char *whole = format("%s/..", store->directory);
	json_auto_t *owner = owner_read(whole);
	struct project project = { .target = store->target, .disk = text(owner, "disk") };

	return store->target[0] != '/' || project_state(&project) == STATE_GONE;
}

/* du and rm follow no link, and reach any depth. */
static json_int_t store_bytes(const struct store *store)
{
	const char *const argv[] = { "du", "-skx", store->directory, NULL };
	struct host_result result = host_program_run(argv, NULL);
	json_int_t bytes = strtoll(result.output, NULL, 10) * 1024;

	if (result.status != 0 && !store_is_locked(store->lock, STORE_ENGINE))
		warning("cannot measure all of %s; `snugc doctor` checks your subordinate ids",
			store->directory);
	free(result.output);
	free(result.errors);
	return bytes;
}

static void print_store(const char *state, json_int_t bytes, const struct store *store)
{
	printf("%-8s %9.1f MiB  ", state, (double)bytes / (1 << 20));
	output_text(STYLE_PLAIN, *store->target ? store->target : store->directory);
	putchar('\n');
}

static void list(const glob_t *found, bool as_json)
{
	json_auto_t *stores = json_array();

	for (size_t i = 0; i < found->gl_pathc; i++) {
		struct store store = store_open(found->gl_pathv[i]);
		const char *state = store_is_locked(store.lock, STORE_MOUNTED) ? "in use"
				    : target_is_gone(&store)		       ? "orphaned"
									       : "idle";
		json_int_t bytes = store_bytes(&store);

		json_array_append_new(stores, json_pack("{so so sI ss}", "target",
							output_string(store.target), "store",
							output_string(store.directory), "bytes",
							bytes, "state", state));
		if (!as_json)
			print_store(state, bytes, &store);
		store_close(&store);
	}
	if (as_json)
		output_json(json_pack("{sO}", "stores", stores));
	else if (found->gl_pathc == 0)
		warning("there is no container store");
}

/* The lock goes last, so that no run starts on half a store. */
static bool remove_store(const struct store *store)
{
	static const char *const parts[] = {
		"images", "volumes", "tmp", "names", "target", "lock"
	};

	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		AUTO_FREE char *path = format("%s/%s", store->directory, parts[i]);
		struct host_result result =
			host_program_run((const char *const[]){ "rm", "-rf", path, NULL }, NULL);

		if (result.status != 0)
			warning("cannot remove %s (%.*s); `snugc doctor` checks your subordinate ids",
				path, (int)strcspn(result.errors, "\n"), result.errors);
		free(result.output);
		free(result.errors);
		if (result.status != 0)
			return false;
	}
	/* This fails only if a new run has begun to use it. */
	rmdir(store->directory);
	return true;
}

static bool reclaim(const struct store *store)
{
	AUTO_FREE char *holder = NULL;
	json_int_t bytes;

	if (!store_lock(store->lock, STORE_MOUNTED, F_WRLCK, false)) {
		holder = store_is_locked(store->lock, STORE_ENGINE) ? store_holder(store->lock)
								    : format("a run");
		warning("the store of %s is in use by %s; end that run first", store->target,
			holder);
		return false;
	}
	bytes = store_bytes(store);
	if (!remove_store(store))
		return false;
	print_store("removed", bytes, store);
	return true;
}

static bool collect(const glob_t *found, bool orphans_only)
{
	bool all_removed = true;
	size_t kept = 0;

	for (size_t i = 0; i < found->gl_pathc; i++) {
		struct store store = store_open(found->gl_pathv[i]);

		if (orphans_only && !target_is_gone(&store))
			kept++;
		else
			all_removed &= reclaim(&store);
		store_close(&store);
	}
	if (kept)
		warning("kept %zu store%s whose project still exists, or may be on a disk that is not mounted; name the project, or give --all",
			kept, kept == 1 ? "" : "s");
	else if (found->gl_pathc == 0)
		warning("there is no container store to remove");
	return all_removed;
}

static void find_stores(const char *directory, const char *pattern, glob_t *found)
{
	AUTO_FREE char *whole = allocate(2 * strlen(directory) + strlen(pattern) + 1, 1);
	char *end = whole;

	for (const char *c = directory; *c; *end++ = *c++)
		if (strchr("*?[\\", *c))
			*end++ = '\\';
	stpcpy(end, pattern);
	if (glob(whole, GLOB_ONLYDIR, NULL, found) == GLOB_NOSPACE)
		die("out of memory");
}

/* Any of these projects, or this one, may have put a program on PATH. */
static void distrust_projects(const glob_t *found, const json_t *variables)
{
	json_auto_t *targets = json_array();

	json_array_append(targets, json_object_get(variables, "target"));
	for (size_t i = 0; i < found->gl_pathc; i++) {
		struct store store = store_open(found->gl_pathv[i]);

		if (*store.target)
			json_array_append_new(targets, json_string(store.target));
		store_close(&store);
	}
	host_path_restrict(targets);
}

int verb_engine(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' },
					       { "all", no_argument, NULL, 'a' },
					       { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	bool as_json = false, all = false, removes, done = true;
	const char *directory;
	json_t *variables;
	glob_t found = { 0 };

	for (int option; (option = next_option(&line, "", names)) != -1;)
		*(option == 'j' ? &as_json : &all) = true;
	expect_operands(&line, 1, 2);
	removes = strcmp(line.operands[0], "gc") == 0;
	directory = line.operands[1];
	if (removes ? as_json || (all && directory) : all || strcmp(line.operands[0], "list") != 0)
		usage_error("engine takes `list [--json] [DIR]` or `gc [--all | DIR]`");
	variables = directory ? variables_for_target(directory) : user_variables();
	find_stores(variable(variables, directory ? "store" : "data"),
		    directory ? "/engine" : "/targets/*/engine", &found);
	distrust_projects(&found, variables);
	/* Without the ids, what the user owns can still be measured and removed. */
	if (found.gl_pathc > 0 && getuid() != 0)
		free(subids_enter());
	if (removes)
		done = collect(&found, !all && !directory);
	else
		list(&found, as_json);
	globfree(&found);
	return done ? 0 : EXIT_NO;
}
