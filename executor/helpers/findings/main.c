/*
 * Repeats what earlier runs have left unaccepted, and refuses the launch if that is a moved path
 * which this sandbox would be shown. No plan names it: snugx starts it when there are records.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/findings/compare.h"
#include "executor/lib/findings/serve.h"
#include "executor/lib/findings/tell.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

/* The set of the host's paths that the plan shows. */
static json_t *shown_paths(const struct service *service)
{
	json_t *paths = json_object(), *entry;

	set_add(paths, variable(service->variables, "target"));
	FOR_EACH (entry, member(service->plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);
		AUTO_FREE char *named = NULL, *real = NULL;

		if (!kind_shows_host(mount.kind))
			continue;
		named = expand(service->variables, mount.source ? mount.source : mount.at);
		real = realpath(named, NULL);
		if (real)
			set_add(paths, real);
	}
	return paths;
}

static bool concerns_any(const struct record *record, json_t *paths)
{
	const char *path;
	json_t *unused;

	json_object_foreach (paths, path, unused)
		if (record_concerns(record, path))
			return true;
	return false;
}

static void refuse_after_moves(const struct service *service, const struct record *list)
{
	json_auto_t *paths = shown_paths(service);

	for (; list; list = list->next) {
		struct record alone = { .findings = list->findings };
		json_auto_t *findings = findings_waiting(&alone);

		if (!json_array_size(findings) || !concerns_any(list, paths))
			continue;
		findings_tell(findings, variable(service->variables, "target"), false);
		die("no sandbox that is shown these files starts until you have looked; put them "
		    "right, and then run `snugc guard --accept` in %s",
		    text(json_array_get(findings, 0), "target"));
	}
}

static struct record *open_all(const struct service *service, const char *template)
{
	AUTO_FREE char *directory = expand(service->variables, template);
	struct record *list = records_open(directory, service->pid);

	records_allow_reading(list);
	return list;
}

/* No profile compiles to that. `snugc changes` runs git so, for a user who is looking. */
static bool has_empty_target(const struct service *service)
{
	json_t *mount;

	FOR_EACH (mount, member(service->plan, "mounts"))
		if (text_is(mount, "at", "{target}") && text_is(mount, "kind", "dir"))
			return true;
	return false;
}

int main(void)
{
	struct record *watched = NULL, *moved = NULL;
	struct service service;
	json_t *findings;

	service_open(&service);
	program_name = "snug";
	if (!has_empty_target(&service)) {
		watched = open_all(&service, WATCH_RECORDS);
		moved = open_all(&service, MOVED_RECORDS);
	}
	confine(CONFINE_READ | CONFINE_REMOVE);
	allow_interruption(true);
	records_check(watched);
	records_check(moved);
	findings = findings_waiting(watched);
	findings_tell(findings, variable(service.variables, "target"), false);
	refuse_after_moves(&service, moved);
	if (json_array_size(findings))
		warning("when you have looked, `snugc guard --accept` ends these reminders");
	allow_interruption(false);
	service_ready(&service);
	report_findings(findings, variable(service.variables, "target"), false);
	service_wait_for_end();
	_exit(0);
}
