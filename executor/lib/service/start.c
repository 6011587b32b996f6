/* Where the command starts, for the helpers that look at a project's own settings. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

json_t *service_start_directories(const struct service *service)
{
	const char *target = variable(service->variables, "target");
	const char *start = service->start ? service->start : ".";
	AUTO_FREE char *named = format("%s/%s", start[0] == '/' ? "" : target, start);
	AUTO_FREE char *real = realpath(named, NULL);
	json_t *directories = json_array();

	while (real && strcmp(real, target) != 0) {
		append(directories, json_string_nocheck(real));
		if (!path_within(real, target))
			break;
		*strrchr(real, '/') = '\0';
	}
	append(directories, json_string_nocheck(target));
	return directories;
}
