/* Each run has a record and a control socket. executor/lib/runs/record.h describes the files. */
#include <sodium.h>
#include <time.h>

#include "executor/snugx/snugx.h"

static long long time_of_change(const char *path)
{
	struct stat status;

	return stat(path, &status) < 0
		       ? 0
		       : status.st_ctim.tv_sec * 1000000000LL + status.st_ctim.tv_nsec;
}

/*
 * A helper reads the user's preferences and removes old records: once a day, and after the
 * preferences have changed. It leaves a stamp, which is empty unless records are switched off. Then
 * it starts every time, for the record that a killed run has left.
 */
static bool records_are_kept(struct run *run)
{
	const char *stamp = format("%s/.%lld-%lld-%lld", expand(run->variables, LIVE_RUNS),
				   (long long)time(NULL) / DAY_SECONDS,
				   time_of_change(expand(run->variables, PREFERENCES)),
				   time_of_change(SYSTEM_PREFERENCES));
	struct stat status;

	if (stat(stamp, &status) < 0 || status.st_size > 0 ||
	    access(expand(run->variables, RUN_RECORDS), F_OK) < 0)
		service_await(service_call(run, "records", json_pack("{ss}", "stamp", stamp)));
	return stat(stamp, &status) < 0 || status.st_size == 0;
}

/* With this `snugc inspect` tells what a record can hold, and passes over snug's own runs. */
static json_t *with_scope(const struct run *run, json_t *launch)
{
	json_t *helpers = json_array(), *service;

	FOR_EACH (service, member(run->plan, "services"))
		json_array_append(helpers, member(service, "helper"));
	json_object_update_new(launch, json_pack("{so sb so*}", "helpers", helpers, "kept",
						 variable(run->variables, "record") != NULL, "for",
						 run->purpose ? record_text(run->purpose) : NULL));
	return launch;
}

static json_t *launch_event(const struct run *run)
{
	json_t *command = plan_has_secrets(run->plan) ? NULL : record_words(run->command);

	return json_pack("{ss si ss ss ss sO so* ss ss sO si sb}", "event", "launch", "format",
			 RECORD_FORMAT, "id", variable(run->variables, "run"), "name",
			 variable(run->variables, "name"), "target",
			 variable(run->variables, "target"), "profiles",
			 member(run->plan, "profiles"), "command", command, "signer", run->signer,
			 "digest", run->digest, "network",
			 member(member(run->plan, "network"), "mode"), "grace",
			 limit_seconds(run, "grace", 1), "accepts_grants", run->accepts_grants);
}

/* A record is no part of the plan, so a run goes on without one. */
void run_register(struct run *run)
{
	const char *id = format("%08x%04x", randombytes_random(), randombytes_uniform(1 << 16));
	const char *path = format("%s/%s", expand(run->variables, RUN_RECORDS), id);
	AUTO_CLOSE int live = -1;

	bind_variable(run->variables, "run", id);
	if (records_are_kept(run))
		bind_variable(run->variables, "record", path);
	if (run->accepts_grants)
		bind_variable(run->variables, "accepts_grants", "");
	run->record = open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (run->record >= 0 &&
	    fcntl(run->record, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0 &&
	    record_write(run->record, with_scope(run, launch_event(run))) &&
	    (live = open(expand(run->variables, LIVE_RUNS), O_PATH | O_DIRECTORY | O_CLOEXEC)) >= 0)
		run->calls = listen_in(live, id);
	/* The first call then wakes snugx with SIGIO. */
	if (run->calls < 0 || fcntl(run->calls, F_SETOWN, getpid()) < 0 ||
	    fcntl(run->calls, F_SETFL, O_ASYNC) < 0)
		warning("this run cannot be listed or joined: %m; make room in %s, or set XDG_STATE_HOME",
			variable(run->variables, "state"));
}

void run_unregister(const struct run *run)
{
	if (!variable(run->variables, "record"))
		unlink(expand(run->variables, RUN_RECORDS "/{run}"));
	unlink(expand(run->variables, LIVE_RUNS "/{run}"));
}
