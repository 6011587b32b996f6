/* cgroup.h says what this helper makes. Of the sandbox it reads only the kernel's counters. */
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "executor/helpers/cgroup/cgroup.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

static struct limits read_limits(const struct service *service)
{
	struct limits limits = { number(service->config, "memory"),
				 number(service->config, "millicpus") };
	size_t understood = (size_t)(limits.memory > 0) +
			    (limits.millicpus > 0 && limits.millicpus <= INT32_MAX);

	/* If the sandbox has an init already, that has missed the cgroup. */
	if (understood != json_object_size(service->config) || service->pid != 0)
		die("cannot understand the plan's limits on memory and processors; compile it again");
	return limits;
}

/* cpu.max does not hold a real-time process. The sandbox and the engine inherit this from snugx. */
static void forbid_real_time(void)
{
	if (prlimit(getppid(), RLIMIT_RTPRIO, &(struct rlimit){ 0, 0 }, NULL) < 0)
		die("cannot forbid real-time scheduling: %m; leave out limits.cpus");
}

static void report_totals(void)
{
	json_auto_t *totals = cap_totals();
	json_int_t kills = number(totals, "memory_kills");

	service_report(totals);
	if (kills > 0)
		warning("%lld %s killed, because the sandbox ran out of memory; raise limits.memory, "
			"which also counts the files in /tmp",
			kills, kills == 1 ? "process was" : "processes were");
}

static void clean_up(void)
{
	cap_remove();
	base_give_back();
}

int main(void)
{
	static struct service service;
	struct limits limits;
	const char *run, *cgroup;

	service_open(&service);
	program_name = "snugx";
	limits = read_limits(&service);
	run = variable(service.variables, "run");
	before_dying = clean_up;
	cgroup = cap_make(base_take(run), run, limits);
	if (limits.millicpus)
		forbid_real_time();
	hide_other_cgroups(&service);
	bind_variable(service.reply, "cgroup", cgroup);
	confine_forget_environment();
	service_ready(&service);

	service_wait_for_end();
	report_totals();
	clean_up();
	_exit(0);
}
