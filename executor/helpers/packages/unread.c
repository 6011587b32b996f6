/* Announces the files that a tool reads on the host, and of which snug makes no new version. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static bool project_uses_tool(const struct sifter *sifter, const struct tool *tool)
{
	json_auto_t *names = words_of(tool->project_files);
	json_auto_t *directories = service_start_directories(sifter->service);
	json_t *directory, *name;

	FOR_EACH (directory, directories)
		FOR_EACH (name, names) {
			AUTO_FREE char *path = format("%s/%s", json_string_value(directory),
						      json_string_value(name));

			if (access(path, F_OK) == 0)
				return true;
		}
	return false;
}

static bool may_name_registry(const struct sifter *sifter, const struct tool *tool,
			      const char *path)
{
	AUTO_FREE char *script =
		project_uses_tool(sifter, tool) ? host_file_read(NULL, path, MAX_FILE) : NULL;

	return script && strstr(script, "://");
}

static void announce_file(struct sifter *sifter, const struct tool *tool, const char *path)
{
	const char *name = basename(path);
	AUTO_FREE char *cure = NULL;

	if (!has_settings(path) || inside_is_same(&sifter->inside, path) ||
	    name_is_chosen(sifter, "omit", plain_name(name)))
		return;
	cure = format("add ro = [\"%s\"] to a profile if it holds no secret, or else "
		      "settings.omit = [\"%s:%s\"]",
		      path, sifter->tool, name);
	if (sifter->has_network && may_name_registry(sifter, tool, path)) {
		warning("%s could reach another server than on the host, as %s stays out; %s",
			sifter->tool, path, cure);
		offer_reading(sifter->site, path);
		_exit(failure_status);
	}
	if (say(sifter, "%s stays out; %s", path, cure))
		offer_reading(sifter->site, path);
}

static void announce_each(struct sifter *sifter, const struct tool *tool, const char *list)
{
	json_auto_t *words = words_of(list);
	json_t *word;

	FOR_EACH (word, words) {
		AUTO_FREE char *pattern = place_path(sifter, json_string_value(word));
		glob_t found;

		if (!pattern || glob(pattern, GLOB_NOCHECK | GLOB_NOESCAPE, NULL, &found) != 0)
			continue;
		for (size_t i = 0; i < found.gl_pathc; i++)
			announce_file(sifter, tool, found.gl_pathv[i]);
		globfree(&found);
	}
}

/* The file in the home itself is one of the tool's sources. */
static void announce_in_parents(struct sifter *sifter, const struct tool *tool, const char *name)
{
	const json_t *variables = sifter->service->variables;
	AUTO_FREE char *directory = format("%s", variable(variables, "target"));

	for (char *slash; (slash = strrchr(directory, '/'));) {
		AUTO_FREE char *path = NULL;

		*slash = '\0';
		path = format("%s/%s", directory, name);
		if (strcmp(directory, variable(variables, "home")) != 0)
			announce_file(sifter, tool, path);
	}
}

void announce_unread_files(struct sifter *sifter, const struct tool *tool)
{
	announce_each(sifter, tool, tool->scripts);
	if (sifter->has_network)
		announce_each(sifter, tool, tool->network_files);
	if (tool->in_parents)
		announce_in_parents(sifter, tool, tool->in_parents);
}
