/* The parts of a store, and their sizes. */
#include <stdlib.h>
#include <string.h>

#include "compiler/disk/disk.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

enum part_kind part_of_entry(const char *name)
{
	static const struct {
		const char *name;
		enum part_kind kind;
	} entries[] = {
		{ "cache", PART_CACHES },    { "engine", PART_CONTAINERS },
		{ "guard", PART_FINDINGS },  { "history", PART_HISTORY },
		{ "layers", PART_LAYERS },   { "named", PART_CHANGES },
		{ "project", PART_CHANGES }, { "staged", PART_CHANGES },
		{ "undo", PART_CHANGES },
	};

	for (size_t i = 0; i < ARRAY_LEN(entries); i++)
		if (strcmp(name, entries[i].name) == 0)
			return entries[i].kind;
	/* A kill can leave a draft, "owner.PID". */
	return strncmp(name, OWNER_FILE, strlen(OWNER_FILE)) == 0 ? PART_COUNT : PART_OTHER;
}

/* `line` is "KIBIBYTES\tPATH". `by_store` has the number of each project. */
static void take_size(struct projects *projects, const json_t *by_store, const char *line)
{
	const char *path = strchr(line, '\t'), *slash = strrchr(line, '/');
	json_t *index = path && slash > path
				? json_object_getn(by_store, path + 1, (size_t)(slash - path - 1))
				: NULL;

	if (index && part_of_entry(slash + 1) != PART_COUNT)
		projects->items[json_integer_value(index)].parts[part_of_entry(slash + 1)].bytes +=
			strtoll(line, NULL, 10) * 1024;
}

/* du follows no link, and reaches any depth. No sandbox chooses a name that it prints here. */
void projects_measure(struct projects *projects, const json_t *variables)
{
	AUTO_FREE char *stores = expand(variables, "{data}/targets/");
	json_auto_t *by_store = json_object();
	struct host_result result;
	bool any_in_use = false;

	FOR_ITEMS (project, projects->items, projects->count) {
		if (project->store)
			bytes_put(by_store, project->store,
				  json_integer(project - projects->items));
		any_in_use |= project->state == STATE_IN_USE;
	}
	if (!json_object_size(by_store))
		return;
	result =
		host_program_run((const char *const[]){ "du", "-0akx", "-d2", stores, NULL }, NULL);
	for (size_t at = 0; at < result.length; at += strlen(result.output + at) + 1)
		take_size(projects, by_store, result.output + at);
	/* The files of a run come and go while du looks. */
	if (result.status != 0 && !any_in_use)
		warning("cannot measure all of %s; unless a run has just started, have `snugc doctor` "
			"check your subordinate ids",
			stores);
	free(result.output);
	free(result.errors);
}
