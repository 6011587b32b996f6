/* Process 1 of the sandbox builds it, gives up its powers, and starts the command. */
#include <sched.h>

#include "executor/snugx/snugx.h"

/* The host's /proc is still in view, and it names this process as the helpers know it. */
static pid_t pid_on_host(void)
{
	char name[16] = "";

	if (readlink("/proc/self", name, sizeof(name) - 1) < 0)
		die("cannot read /proc/self: %m; mount /proc");
	return (pid_t)strtol(name, NULL, 10);
}

static void build(struct run *run)
{
	run->init = pid_on_host();
	run->callers_umask = umask(0);
	namespaces_enter(run);
	view_begin(&run->box);
	FOR_EACH_HELPER (helper, run)
		if (helper->pid && !helper->reply)
			service_introduce(run, helper);
	view_build(run);
	place_file(&run->box, "/snug/plan.json",
		   (struct content){ run->canonical, strlen(run->canonical), 0444 });
	descriptors_reopen(run);
	/* The other two are ready only when they have what is made later. */
	FOR_EACH_HELPER (helper, run)
		if (helper->pid && helper != run->terminal && helper != run->engine)
			restrict_as_asked(&run->box, service_await(helper));
	view_enter(&run->box);
}

/* The engine copies mounts from the finished view, and so gets all that restricts them. */
static void start_engine(struct run *run)
{
	const struct helper *ids = service_named(run, text(member(run->plan, "engine"), "ids"));

	exit_unless(send_json(run->engine->control, ids->reply) &&
		    send_fd(run->engine->control, run->engine_listener));
	service_await(run->engine);
	/* The outer namespace, where the caller is 0, owns the network and the mounts. */
	if (unshare(CLONE_NEWUSER) < 0)
		die("cannot nest a user namespace: %m; run `snugc doctor`");
	map_ids(run->uid, run->gid, 0, 0);
}

void init_run(struct run *run, const json_t *host_namespaces)
{
	const char *target = variable(run->variables, "target");
	bool landlock;
	int pty;

	build(run);
	if (run->engine)
		start_engine(run);
	environment_build(run);
	capabilities_drop(NULL);
	if (chdir(target) < 0)
		die("cannot enter the target %s: %m; restore it, or compile the plan again",
		    target);
	landlock = landlock_apply(run);
	channel_await(run, FILTER_IS_READY);
	filter_load(&run->box);
	pty = take_terminal(run);
	record_write(run->record, json_pack("{ss ss*}", "event", "started", "cgroup",
					    variable(run->variables, "cgroup")));
	if (host_namespaces)
		status_started(run, host_namespaces, landlock);
	run->first_files = files_in_memory(&run->box);
	reap(run, command_start(run, pty), pty, limit_seconds(run, "timeout", 0));
}
