#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compiler/host/sandboxed.h"
#include "executor/lib/util/util.h"

bool is_in_sandbox(void)
{
	return access("/snug/plan.json", F_OK) == 0 && access("/snug/bin", F_OK) == 0 &&
	       access("/snug", W_OK) < 0;
}

/* The kernel calls these flags invalid before it asks who may use them. A filter answers first. */
bool filter_denies_namespaces(void)
{
	return syscall(SYS_clone, CLONE_NEWUSER | CLONE_FS, 0, 0, 0, 0) < 0 && errno != EINVAL;
}

void say_if_in_sandbox(void)
{
	if (!is_in_sandbox())
		return;
	if (filter_denies_namespaces()) {
		failure_status = EXIT_REFUSED;
		die("already inside a sandbox; run the command without snug, or leave the sandbox "
		    "first");
	}
	warning("already inside a sandbox; starting another within it");
}
