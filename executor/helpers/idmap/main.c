/* Gives the outer user namespace of a sandbox with containers its subordinate ids. */
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"

int main(void)
{
	AUTO_FREE char *problem = NULL;
	struct service service;
	uint64_t count;

	service_open(&service);
	if (json_object_size(service.config) > 0)
		die("this service takes no config; compile the plan again");
	host_path_restrict(service.writable);
	problem = subids_map(service.pid, variable(service.variables, "user"), &count);
	if (problem)
		die("%s", problem);
	if (json_object_set_new(service.reply, "ids", json_integer((json_int_t)count)) < 0)
		die("out of memory");
	service_ready(&service);
	return 0;
}
