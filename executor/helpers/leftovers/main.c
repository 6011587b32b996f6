/* A shim outside any project runs in an empty target. This says at exit if that has gained files.
 */
#include <fcntl.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/entries.h"

int main(void)
{
	static struct service service;
	json_auto_t *entries = NULL;
	AUTO_CLOSE int directory = -1;
	const char *target;

	service_open(&service);
	program_name = "snug";
	target = variable(service.variables, "target");
	directory = open(target, DIRECTORY_FLAGS);
	confine_allow_reading(target);
	confine(CONFINE_READ);
	service_ready(&service);

	service_wait_for_end();
	entries = directory_entries(directory);
	if (!entries || json_object_size(entries) > 0)
		warning("what was written outside any project is kept in %s; move it or remove it",
			target);
	return 0;
}
