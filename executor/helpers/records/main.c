/*
 * Makes the directories of the records, leaves the stamp that snugx looks for, and then removes
 * what is old while the run goes on. snugx starts it unless that stamp is there, and empty.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/records/records.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

/* If this fails, snugx cannot register the run, and says so. */
static void make_private(const json_t *variables, const char *template)
{
	AUTO_FREE char *path = expand(variables, template);
	struct stat status;

	if (make_directories(path) && stat(path, &status) == 0 &&
	    status.st_mode & (S_IRWXG | S_IRWXO))
		chmod(path, status.st_mode & S_IRWXU);
}

/* It appears whole, since another snugx may be looking for it. */
static void leave_stamp(const char *stamp, bool records_are_kept)
{
	AUTO_FREE char *draft = format("%s-XXXXXX", stamp);
	AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);

	/* A hole takes no room, so a full disk does not switch records on. */
	if (fd >= 0 && (ftruncate(fd, records_are_kept ? 0 : 1) < 0 || rename(draft, stamp) < 0))
		unlink(draft);
}

int main(void)
{
	struct service service;
	json_int_t days;

	service_open(&service);
	program_name = "snug";
	make_private(service.variables, RUN_RECORDS);
	make_private(service.variables, LIVE_RUNS);
	days = record_days(service.variables);
	if (days != UNKNOWN_DAYS)
		leave_stamp(text(service.config, "stamp"), days > 0);
	service_ready(&service);
	remove_leftovers(service.variables);
	if (days != UNKNOWN_DAYS)
		remove_old_records(service.variables, days);
	_exit(0);
}
