/* Process 1 of the sandbox builds it, gives up its powers, and starts the command. */
#include <sched.h>
#include <sys/ioctl.h>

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
	map_ids(run, 0, 0);
}

/* In a session of its own, the sandbox knows no terminal but the pty that it is given here. */
static int take_terminal(struct run *run)
{
	AUTO_CLOSE int master = -1;
	int pty = -1;

	if (setsid() < 0)
		die("cannot start a session: %m");
	if (run->terminal) {
		master = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (master >= 0 && unlockpt(master) == 0)
			pty = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (pty < 0 || ioctl(pty, TIOCSCTTY, 0) < 0 ||
		    !send_fd(run->terminal->control, master))
			die("cannot give the sandbox a terminal: %m");
		service_await(run->terminal);
	}
	descriptors_replace_terminals(run, pty);
	return pty;
}

_Noreturn static void start_command(struct run *run, int pty)
{
	bool foreground = run->terminal && flag(run->terminal->reply, "foreground");
	char *shell[] = { format("%s", variable(run->variables, "shell")), NULL };
	char **argv = run->command[0] ? run->command : shell;

	if (setpgid(0, 0) < 0 || (foreground && tcsetpgrp(pty, getpid()) < 0))
		die("cannot make the command a job: %m");
	if (run->start && chdir(run->start) < 0)
		die("cannot start in %s: %m; grant it, or start elsewhere", run->start);
	umask(run->callers_umask);
	sockets_activate(run);
	limits_apply(run);
	if (sigprocmask(SIG_SETMASK, &run->callers_mask, NULL) < 0)
		die("cannot restore the signal mask: %m");
	execvp(argv[0], argv);
	if (errno != ENOENT && errno != ENOTDIR) {
		warning("%s: cannot be executed: %m", argv[0]);
		_exit(EXIT_NOT_EXECUTABLE);
	}
	warning("%s: not found in the sandbox", argv[0]);
	channel_send(run, COMMAND_NOT_FOUND, -1);
	_exit(EXIT_NOT_FOUND);
}

void init_run(struct run *run, const json_t *host_namespaces)
{
	const char *target = variable(run->variables, "target");
	bool landlock;
	pid_t command;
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
	if (host_namespaces)
		status_started(run, host_namespaces, landlock);
	run->first_files = files_in_memory(&run->box);
	command = fork();
	if (command < 0)
		die("cannot start the command: %m; check `ulimit -u`");
	if (command == 0)
		start_command(run, pty);
	reap(run, command, pty);
}
