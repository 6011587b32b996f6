/* Removes what runs have left in snug's state. Other runs start and end meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "executor/helpers/records/records.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/util/entries.h"

static int open_directory(const json_t *variables, const char *template)
{
	AUTO_FREE char *path = expand(variables, template);

	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool has_lasted(const struct stat *status, json_int_t days)
{
	return days == 0 || status->st_mtime <= time(NULL) - days * DAY_SECONDS;
}

/* snugx locks a record before it writes to it, so an empty one may be of a run that starts. */
static void remove_if_old(int directory, const char *id, json_int_t days)
{
	AUTO_CLOSE int record = open_regular(directory, id);
	struct stat status;

	if (record < 0 || fstat(record, &status) < 0)
		return;
	/* If a long and quiet run is killed, the days of its record then count from about now. */
	if (record_holder(record) != 0)
		futimens(record, NULL);
	else if (has_lasted(&status, status.st_size == 0 && days == 0 ? 1 : days))
		unlinkat(directory, id, 0);
}

void remove_old_records(const json_t *variables, json_int_t days)
{
	AUTO_CLOSE int directory = open_directory(variables, RUN_RECORDS);
	json_auto_t *names = directory_entries(directory);
	const char *name;
	json_t *unused;

	json_object_foreach (names, name, unused)
		if (is_run_id(name))
			remove_if_old(directory, name, days);
}

/* Only the lock tells of a run on another machine, and only the socket of one without a record. */
static bool has_ended(const json_t *variables, const char *id)
{
	AUTO_CLOSE int record = record_of_run(variables, id);
	AUTO_CLOSE int connection = -1;

	if (record_holder(record) != 0)
		return false;
	connection = run_connect(variables, id);
	return connection < 0 && errno == ECONNREFUSED;
}

static bool is_old_stamp(int directory, const char *name)
{
	struct stat status;

	return name[0] == '.' && fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	       has_lasted(&status, 1);
}

void remove_leftovers(const json_t *variables)
{
	AUTO_CLOSE int directory = open_directory(variables, LIVE_RUNS);
	json_auto_t *names = directory_entries(directory);
	const char *name;
	json_t *unused;

	json_object_foreach (names, name, unused)
		if (is_run_id(name) ? has_ended(variables, name) : is_old_stamp(directory, name))
			unlinkat(directory, name, 0);
}
