/* Chooses the target for a shim's program, and hands over to `snug`. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "compiler/features/shims/shims.h"
#include "compiler/host/project.h"
#include "compiler/host/target.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"

/* It is set for the run's own processes on the host. It can only stop a shim. */
#define STARTED_BY "SNUG_SHIM"

/* A secret's command may put the shims back on its PATH, and each run would start one more. */
static void refuse_loop(const char *name)
{
	if (getenv(STARTED_BY))
		die("the shim of %s was started by the run of another shim (" STARTED_BY
		    " is set), which could go on for ever; in `from_command`, name the real %s",
		    name, name);
	if (setenv(STARTED_BY, name, 1) < 0)
		die("out of memory");
}

static bool holds_snugs_files(const json_t *variables, const char *here)
{
	static const char *const own[] = { "{config}", "{data}", "{state}", SPARE_TARGETS };

	for (size_t i = 0; i < ARRAY_LEN(own); i++) {
		AUTO_FREE char *named = expand(variables, own[i]);
		AUTO_FREE char *real = realpath(named, NULL);
		const char *path = real ? real : named;

		if (path_within(path, here))
			return true;
		if (path_within(here, path) && strcmp(own[i], SPARE_TARGETS) != 0)
			return true;
	}
	return false;
}

/* Without a set-up nobody chose this directory, so more are ruled out than `snug DIR` refuses. */
static bool can_be_target(const json_t *variables, const char *here)
{
	return here && !why_forbidden(variable(variables, "home"), here) &&
	       !lies_in_secret_store(variables, here) && !holds_snugs_files(variables, here);
}

/* Under review, what a run wrote is not in the directory. */
static bool changes_wait_in(const char *path)
{
	json_auto_t *variables = user_variables();

	bind_target(variables, path);
	return workspace_has_waiting(variable(variables, "store"));
}

static bool take_if_free(const char *path)
{
	AUTO_CLOSE int directory = make_directories(path) ? open(path, DIRECTORY_FLAGS) : -1;
	json_auto_t *entries = NULL;

	if (directory < 0 && errno == EACCES && access(path, F_OK) == 0)
		return false; /* an earlier run has changed its mode */
	if (directory < 0)
		die("cannot make %s: %m; check that its parent can be written", path);
	if (flock(directory, LOCK_EX | LOCK_NB) == 0)
		entries = directory_entries(directory);
	else if (errno != EWOULDBLOCK)
		die("cannot lock %s: %m; set XDG_DATA_HOME to a local directory", path);
	if (!entries || json_object_size(entries) > 0 || changes_wait_in(path))
		return false;
	/* This copy stays open in snugx, so the lock lasts as long as the run. */
	if (fcntl(directory, F_DUPFD, STDERR_FILENO + 1) < 0)
		die("cannot hold %s: %m; raise `ulimit -n`", path);
	return true;
}

/* Each target gets a store and a place on the writable list, so the same few are used again. */
static char *take_empty_target(const json_t *variables)
{
	AUTO_FREE char *parent = expand(variables, SPARE_TARGETS);
	AUTO_FREE char *real = make_directories(parent) ? realpath(parent, NULL) : NULL;

	if (!real)
		die("cannot make %s: %m; check that its parent can be written", parent);
	for (size_t number = 1;; number++) {
		char *path = format("%s/%zu", real, number);

		if (take_if_free(path))
			return path;
		free(path);
	}
}

void shim_run(char **command)
{
	json_t *variables = user_variables();
	char *here = getcwd(NULL, 0), *snugc = installed_path("bin/snugc");
	size_t count = 0, used = 0;
	char **argv;

	program_name = "snug";
	failure_status = EXIT_REFUSED;
	refuse_loop(command[0]);
	while (command[count])
		count++;
	argv = allocate(count + 4, sizeof(*argv));
	argv[used++] = format("snug");
	if (!is_in_project() && !can_be_target(variables, here)) {
		argv[used++] = take_empty_target(variables);
		warning("%s is no project, so %s runs in an empty directory",
			here ? here : "this directory", command[0]);
	}
	argv[used++] = format("--");
	memcpy(argv + used, command, count * sizeof(*argv));
	execv(snugc, argv);
	die("cannot run %s: %m; install snug again", snugc);
}
