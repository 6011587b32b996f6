/* The run's two cgroups: the cap, and the sandbox's within it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "executor/helpers/cgroup/cgroup.h"
#include "executor/lib/runs/memory.h"
#include "executor/lib/util/entries.h"

#define CAP_PREFIX "snug-cap-"
#define SANDBOX "sandbox"
#define PERIOD_MICROSECONDS 100000

static char *cap, *sandbox;

/* A run locks its cap, and then makes SANDBOX in it. So one with SANDBOX and no lock was killed. */
static void remove_if_abandoned(int base, const char *name)
{
	AUTO_CLOSE int fd = openat(base, name, DIRECTORY_FLAGS);

	if (faccessat(fd, SANDBOX, F_OK, 0) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 &&
	    unlinkat(fd, SANDBOX, AT_REMOVEDIR) == 0)
		unlinkat(base, name, AT_REMOVEDIR);
}

static void remove_abandoned(const char *base)
{
	AUTO_CLOSE int fd = open(base, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(fd);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused)
		if (strncmp(name, CAP_PREFIX, strlen(CAP_PREFIX)) == 0)
			remove_if_abandoned(fd, name);
}

static void make_cgroups(void)
{
	/* The lock lasts as long as this process. */
	if (mkdir(cap, 0755) < 0 || flock(open(cap, DIRECTORY_FLAGS), LOCK_SH | LOCK_NB) < 0 ||
	    mkdir(sandbox, 0755) < 0)
		die("cannot make the cgroup %s: %m; start snug in another cgroup", sandbox);
}

/* Once the cap hands a controller on, the kernel lets nobody take it from the cap. */
static bool enable(const char *base, const char *controller)
{
	AUTO_FREE char *change = format("+%s", controller);

	return cgroup_write(base, "cgroup.subtree_control", change) &&
	       cgroup_write(cap, "cgroup.subtree_control", change);
}

static void require(const char *base, const char *controller, const char *key)
{
	if (enable(base, controller))
		return;
	if (errno == ENOENT)
		die("%s needs the controller %s, which is not delegated to %s; add it to Delegate= "
		    "of your unit, or with `sudo systemctl edit user@.service`, and log in again",
		    key, controller, base);
	die("cannot enable the controller %s in %s: %m; move that cgroup's processes into one below it",
	    controller, base);
}

static void set(const char *cgroup, const char *file, const char *value)
{
	if (!cgroup_write(cgroup, file, value))
		die("cannot write %s/%s: %m; use a kernel that has it, or leave that limit out",
		    cgroup, file);
}

static void set_both(const char *file, const char *value)
{
	set(cap, file, value);
	set(sandbox, file, value);
}

/* What may swap is not bounded. A kernel that does not count swap will do only if there is none. */
static void forbid_swap(void)
{
	struct sysinfo host;

	if (cgroup_number(cap, "memory.swap.current", "") >= 0)
		set_both("memory.swap.max", "0");
	else if (sysinfo(&host) < 0 || host.totalswap > 0)
		die("limits.memory cannot hold, as this kernel does not count swap; boot with "
		    "swapaccount=1, or switch swap off");
}

static void limit_memory(const char *base, json_int_t bytes)
{
	AUTO_FREE char *value = format("%lld", bytes);

	require(base, "memory", "limits.memory");
	set_both("memory.max", value);
	forbid_swap();
}

static void limit_cpus(const char *base, json_int_t millicpus)
{
	AUTO_FREE char *value =
		format("%lld %d", millicpus * PERIOD_MICROSECONDS / 1000, PERIOD_MICROSECONDS);

	require(base, "cpu", "limits.cpus");
	set_both("cpu.max", value);
}

const char *cap_make(const char *base, const char *run, struct limits limits)
{
	remove_abandoned(base);
	cap = format("%s/" CAP_PREFIX "%s", base, run);
	sandbox = format("%s/" SANDBOX, cap);
	make_cgroups();
	/* A cgroup of the sandbox's making would keep these two from being removed. */
	set(cap, "cgroup.max.depth", "1");
	if (limits.memory)
		limit_memory(base, limits.memory);
	else
		enable(base, "memory"); /* only for `snugc ps` and the totals */
	if (limits.millicpus)
		limit_cpus(base, limits.millicpus);
	return sandbox;
}

/* Linux has memory.peak from 5.19. */
json_t *cap_totals(void)
{
	json_int_t peak = cgroup_number(cap, "memory.peak", "");
	json_int_t microseconds = cgroup_number(cap, "cpu.stat", "usage_usec ");
	json_int_t kills = memory_kills(sandbox);

	return json_pack("{ss so* so* sI}", "event", "totals", "peak_memory",
			 peak < 0 ? NULL : json_integer(peak), "cpu_ms",
			 microseconds < 0 ? NULL : json_integer(microseconds / 1000),
			 "memory_kills", kills < 0 ? 0 : kills);
}

void cap_remove(void)
{
	if (!cap)
		return;
	rmdir(sandbox);
	rmdir(cap);
}
