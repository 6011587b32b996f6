/* Finds a cgroup in which this user may make others. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/cgroup/cgroup.h"

#define NEEDS "limits.memory and limits.cpus need "

/* Set if snugx has stepped aside in a cgroup that outlasts the run. */
static const char *borrowed;

static char *annex_of(const char *cgroup)
{
	return format("%s/snugx", cgroup);
}

static bool is_snugx_or_helper(const char *pid)
{
	AUTO_FREE char *directory = format("/proc/%s", pid);

	return strtol(pid, NULL, 10) == getppid() ||
	       cgroup_number(directory, "status", "\nPPid:") == getppid();
}

static bool holds_only_this_run(const char *cgroup)
{
	AUTO_FREE char *pids = cgroup_read(cgroup, "cgroup.procs");

	for (char *rest = pids, *pid; (pid = strsep(&rest, "\n"));)
		if (*pid && !is_snugx_or_helper(pid))
			return false;
	return pids != NULL;
}

/* One that has just ended cannot be moved. One that stays makes the next step fail. */
static void move_processes(const char *from, const char *to)
{
	AUTO_FREE char *pids = cgroup_read(from, "cgroup.procs");

	for (char *rest = pids, *pid; (pid = strsep(&rest, "\n")) && *pid;)
		cgroup_write(to, "cgroup.procs", pid);
}

/* A cgroup that holds a process cannot hand controllers on. */
static const char *vacate(const char *cgroup)
{
	AUTO_FREE char *annex = annex_of(cgroup);

	if (mkdir(annex, 0755) < 0)
		die("cannot make the cgroup %s: %m; start snug in another cgroup", annex);
	move_processes(cgroup, annex);
	return cgroup;
}

static const char *own_cgroup(void)
{
	const char *own = cgroup_own();

	if (!own)
		die(NEEDS
		    "cgroup v2, which is not at " CGROUPS
		    "; boot with systemd.unified_cgroup_hierarchy=1, or leave those keys out");
	return own;
}

/*
 * systemd comes first. All below user@.service belongs to the user, and little of it is delegated.
 * It removes a scope, with all in it, however the run ends.
 */
const char *base_take(const char *run)
{
	const char *own = own_cgroup(), *above = cgroup_above(own);
	const char *scope = format("snug-%s.scope", run), *failure = scope_enter(scope);

	if (!failure && strcmp(basename(own_cgroup()), scope) == 0)
		return vacate(own_cgroup());
	if (cgroup_is_delegated(above))
		return above;
	if (cgroup_is_delegated(own) && holds_only_this_run(own)) {
		borrowed = own;
		return vacate(own);
	}
	die(NEEDS
	    "a cgroup, but none is delegated to snug, and your systemd gave none (%s); log in "
	    "to a systemd session, with the package dbus-user-session, or make snug the "
	    "command of a unit that has Delegate=yes",
	    failure ? failure : "it did not move snugx");
}

void base_give_back(void)
{
	AUTO_FREE char *annex = borrowed ? annex_of(borrowed) : NULL;

	if (!annex)
		return;
	cgroup_write(borrowed, "cgroup.subtree_control", "-memory -cpu");
	move_processes(annex, borrowed);
	rmdir(annex);
}
