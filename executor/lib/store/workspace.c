#include "executor/lib/store/workspace.h"

#include <string.h>

#include "executor/lib/plan/variables.h"

char *workspace_path(const char *store, const char *name)
{
	return name && *name ? format("%s/named/%s", store, name) : format("%s", store);
}

char *stage_store_path(const json_t *variables, const json_t *mount)
{
	const char *template = variable(mount, "store"), *name = variable(variables, "name");
	AUTO_FREE char *planned = NULL, *workspace = NULL;

	if (!template)
		die("a staged mount has no store; compile the plan again");
	planned = expand(variables, template);
	if (!name || !*name)
		return format("%s", planned);
	workspace = workspace_path(variable(variables, "store"), name);
	return format("%s/staged/%s", workspace, basename(planned));
}
