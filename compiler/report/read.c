#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "compiler/report/report.h"
#include "executor/lib/plan/plan.h"

json_t *report_read_plan(const char *file)
{
	bool from_stdin = strcmp(file, "-") == 0;
	AUTO_CLOSE int fd = from_stdin ? dup(0) : open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	return plan_read(fd, from_stdin ? "the plan" : file);
}
