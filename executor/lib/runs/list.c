#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "executor/lib/host/cgroup.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/read.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define ID_LENGTH 12

bool is_run_id(const char *name)
{
	return strlen(name) == ID_LENGTH && strspn(name, "0123456789abcdef") == ID_LENGTH;
}

static int open_in(const json_t *variables, const char *directory, const char *name, int flags)
{
	AUTO_FREE char *above = expand(variables, directory), *path = format("%s/%s", above, name);

	return open(path, flags | O_CLOEXEC);
}

int record_of_run(const json_t *variables, const char *id)
{
	return open_in(variables, RUN_RECORDS, id, O_RDONLY | O_NONBLOCK);
}

pid_t record_holder(int record)
{
	struct flock lock = { .l_type = F_RDLCK };

	if (fcntl(record, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
		return 0;
	return lock.l_pid > 0 ? lock.l_pid : -1;
}

static bool is_launch(const json_t *event)
{
	return text_is(event, "event", "launch") && text(event, "id") && text(event, "name") &&
	       text(event, "target");
}

json_t *run_summary(int record)
{
	json_auto_t *events = record_read_ends(record);
	json_t *run = json_array_get(events, 0), *event;

	if (!is_launch(run))
		return NULL;
	json_object_set_new(run, "listens", json_array());
	FOR_EACH (event, events)
		if (text_is(event, "event", "started") || text_is(event, "event", "exited"))
			json_object_set(run, text(event, "event"), event);
		else if (text_is(event, "event", "command"))
			json_object_set(run, "command", member(event, "command"));
		else if (text_is(event, "event", "listens"))
			json_array_append(member(run, "listens"), member(event, "socket"));
	return json_incref(run);
}

/* `learn` runs a command of the user's. */
static bool is_listed(const json_t *run)
{
	return run && (!member(run, "for") || text_is(run, "for", "learn"));
}

static int by_start(const void *left, const void *right)
{
	json_int_t a = number(*(json_t *const *)left, "time"),
		   b = number(*(json_t *const *)right, "time");

	return (a > b) - (a < b);
}

json_t *runs_list(const json_t *variables, bool with_ended)
{
	AUTO_CLOSE int directory =
		open_in(variables, with_ended ? RUN_RECORDS : LIVE_RUNS, ".", DIRECTORY_FLAGS);
	json_auto_t *names = directory < 0 ? NULL : directory_entries(directory);
	AUTO_FREE json_t **found = allocate(json_object_size(names) + 1, sizeof(json_t *));
	json_t *runs = json_array(), *unused;
	size_t count = 0;
	const char *id;

	json_object_foreach (names, id, unused) {
		AUTO_CLOSE int record = is_run_id(id) ? record_of_run(variables, id) : -1;
		bool is_running = record_holder(record) != 0;
		json_auto_t *run =
			record >= 0 && (is_running || with_ended) ? run_summary(record) : NULL;

		if (!is_listed(run))
			continue;
		json_object_set_new(run, "running", json_boolean(is_running));
		found[count++] = json_incref(run);
	}
	qsort(found, count, sizeof(json_t *), by_start);
	for (size_t i = 0; i < count; i++)
		append(runs, found[i]);
	return runs;
}

bool has_helper(const json_t *run, const char *name)
{
	json_t *helper;

	FOR_EACH (helper, member(run, "helpers"))
		if (json_is_string(helper) && strcmp(json_string_value(helper), name) == 0)
			return true;
	return false;
}

bool run_is_suspended(const json_t *variables, const json_t *run)
{
	AUTO_CLOSE int record = record_of_run(variables, text(run, "id"));
	AUTO_FREE char *snugx = format("/proc/%d", record_holder(record));
	AUTO_FREE char *status = cgroup_read(snugx, "status");

	return status && strstr(status, "\nState:\tT");
}

int run_connect(const json_t *variables, const char *id)
{
	AUTO_CLOSE int way = open_in(variables, LIVE_RUNS, id, O_PATH);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	/* A socket's whole path may have only 107 bytes. */
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", way);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		close_fd(&fd);
	return fd;
}

int run_call(const json_t *variables, const json_t *run, json_t *call)
{
	json_auto_t *taken = call;
	AUTO_CLOSE int proof =
		open_in(variables, RUN_RECORDS, text(run, "id"), O_WRONLY | O_APPEND | O_NONBLOCK);
	int fd = proof < 0 ? -1 : run_connect(variables, text(run, "id"));

	if (fd >= 0 && !(send_fd(fd, proof) && send_json(fd, taken)))
		close_fd(&fd);
	return fd;
}
