/* Makes the directories of the records, and leaves the stamp that snugx looks for. */
#include <fcntl.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

int main(void)
{
	struct service service;

	service_open(&service);
	if (make_directories(expand(service.variables, RUN_RECORDS)) &&
	    make_directories(expand(service.variables, LIVE_RUNS)))
		close(open(text(service.config, "stamp"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
	service_ready(&service);
	_exit(0);
}
