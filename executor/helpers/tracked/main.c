/*
 * To git inside, a tracked file that is hidden or covered looks emptied or deleted, and
 * `git commit -a` records that. This helper says so before the command starts. It enforces nothing.
 */
#include <stdlib.h>

#include "executor/helpers/tracked/tracked.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MOST_NAMED 3

static void announce(const struct verdict *verdict, const char *target)
{
	AUTO_FREE const char **paths = sorted_keys(verdict->tracked);
	size_t count = json_object_size(verdict->tracked);
	AUTO_BUFFER struct buffer names = { 0 };

	for (size_t i = 0; i < count && i < MOST_NAMED; i++)
		buffer_format(&names, "%s.%s", i ? ", " : "", path_within(paths[i], target));
	if (count > MOST_NAMED)
		buffer_format(&names, " and %zu more", count - MOST_NAMED);
	warning("git tracks %s, which a profile hides or covers, so `git commit -a` inside would "
		"commit the loss; first run `git update-index %s FILE` on each such file",
		buffer_text(&names), verdict->option);
}

int main(void)
{
	static struct service service;
	static struct survey survey;
	static struct verdict verdict;
	const char *top;
	json_t *directory;

	service_open(&service);
	survey = survey_take(&service);
	json_object_foreach (survey.repositories, top, directory)
		confine_allow_reading(json_string_value(directory));
	confine(CONFINE_READ);

	verdict = read_indexes(&survey);
	if (json_object_size(verdict.tracked) > 0)
		announce(&verdict, variable(service.variables, "target"));
	if (verdict.unread)
		warning("cannot tell if git tracks a hidden file, as the index in %s is malformed or "
			"too large; look at `git status` inside before you commit there",
			verdict.unread);
	service_ready(&service);
	return 0;
}
