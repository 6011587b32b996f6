/* Reads the plan, and finds where it lies, so that the sandbox cannot change or reread it. */
#include "executor/snugx/snugx.h"

void plan_load(struct run *run, const char *file)
{
	bool from_stdin = strcmp(file, "-") == 0;
	AUTO_CLOSE int fd = from_stdin ? dup(0) : open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	run->plan = plan_read(fd, from_stdin ? "the plan" : file);
	/* A pipe or a memory file has no path. */
	run->plan_file = realpath(format("/proc/self/fd/%d", fd), NULL);
	if (!run->plan_file && errno != ENOENT && errno != EACCES)
		die("cannot find where the plan %s lies: %m", file);
	if (!from_stdin && run->plan_file && has_planted_link(&run->links, file))
		die("the way to the plan %s has a link that a sandbox could have planted; if %s is "
		    "the plan that you mean, name that",
		    file, run->plan_file);
	/* Through its stdin the sandbox could read the signed plan again. */
	if (from_stdin && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0) < 0)
		die("cannot open /dev/null: %m");
}
