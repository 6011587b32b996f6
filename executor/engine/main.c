/*
 * The container engine, a sibling of the sandbox:
 *
 *   keeper     joins the outer user namespace and the sandbox's network
 *   `- init    process 1 of another pid namespace; builds the view
 *      `- the engine, in a user namespace of its own, which locks every mount of that view
 */
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

static void pass(const struct run *run, int fd)
{
	if (!send_fd(run->engine_link, fd))
		_exit(EXIT_REFUSED);
	close_fd(&fd);
}

/* In the sandbox's init. Copies of its own mounts bring all that restricts them along. */
void engine_supply(struct run *run)
{
	const struct box *engine = &run->engine;
	int none;

	pass(run, (int)syscall(SYS_pidfd_open, getpid(), 0));
	pass(run, (int)number(json_array_get(engine->activated, 0), "fd"));
	if (!send_json(run->engine_link, service_named(run, text(engine->plan, "ids"))->reply))
		_exit(EXIT_REFUSED);
	for (const struct mount *m = engine->mounts; m < engine->mounts + engine->count; m++) {
		AUTO_CLOSE int source =
			m->kind == KIND_SHARED ? open_without_links(AT_FDCWD, m->source, 0) : -1;

		if (m->kind == KIND_SHARED && source < 0 && errno != ENOENT && errno != ELOOP)
			die("cannot share %s with the engine: %m", m->source);
		if (m->kind == KIND_SHARED)
			pass(run, source < 0 ? -1 : clone_tree(source, 0, m->source));
	}
	if (!receive_fd(run->engine_link, &none))
		_exit(EXIT_REFUSED);
}

_Noreturn static void run_engine(struct run *run, int listener, int null)
{
	struct box *engine = &run->engine;
	char **argv = argument_vector(member(engine->plan, "command"));
	int none;

	if (!receive_fd(run->channel, &none))
		_exit(EXIT_REFUSED);
	sysctls_apply(engine);
	environment_build(run, engine);
	capabilities_drop(member(engine->plan, "capabilities"));
	landlock_apply(run);
	filter_load(engine);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			die("cannot detach the engine: %m");
	pass(run, -1);
	umask(022);
	FD_ZERO(&run->kept);
	append(engine->activated, json_pack("{si ss}", "fd", listener, "name", "engine"));
	sockets_activate(run, engine);
	if (close_range(4, ~0U, 0) == 0 && sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL) == 0 &&
	    poll(&(struct pollfd){ .fd = 3, .events = POLLIN }, 1, -1) > 0 && argv[0])
		execvp(argv[0], argv);
	_exit(EXIT_NOT_FOUND);
}

_Noreturn static void run_engine_init(struct run *run, int listener, const json_t *ids)
{
	const char *map = format("0 0 1\n1 1 %d\n", (int)number(ids, "ids"));
	int keeper = run->channel, null = open("/dev/null", O_RDWR | O_CLOEXEC), status = 0;
	pid_t engine;

	umask(0);
	if (null < 0 || setsid() < 0 || unshare(CLONE_NEWNS) < 0)
		die("cannot create the engine's namespaces: %m; run `snugc doctor`");
	view_begin(&run->engine);
	view_build(run, &run->engine);
	view_enter(&run->engine);
	engine = spawn(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP,
		       &run->channel);
	if (engine == 0)
		run_engine(run, listener, null);
	write_setting(format("/proc/%d/uid_map", engine), map);
	write_setting(format("/proc/%d/gid_map", engine), map);
	capabilities_drop(NULL);
	if (!send_fd(run->channel, -1) || dup2(keeper, 0) < 0 || dup2(run->channel, 1) < 0 ||
	    close_range(2, ~0U, 0) < 0)
		_exit(EXIT_REFUSED);
	for (pid_t pid = 0; pid >= 0 && pid != engine;)
		pid = wait(&status);
	_exit(exit_code(status));
}

/* Ends as the engine did, or quietly if the run is over first. */
_Noreturn static void run_keeper(struct run *run)
{
	int link = run->engine_link, sandbox, listener, status;
	int net = text_is(member(run->plan, "network"), "mode", "host") ? 0 : CLONE_NEWNET;
	struct pollfd ends[] = { { run->keeper.control, POLLIN, 0 }, { -1, POLLIN, 0 } };
	json_t *ids;
	pid_t init;

	filter_compile(&run->engine);
	if (!receive_fd(link, &sandbox) || !receive_fd(link, &listener) ||
	    !(ids = receive_json(link)))
		_exit(EXIT_REFUSED);
	if (setns(sandbox, CLONE_NEWUSER | net) < 0)
		die("cannot join the sandbox's network: %m; run `snugc doctor`");
	init = spawn(CLONE_NEWPID, &run->channel);
	if (init == 0)
		run_engine_init(run, listener, ids);
	close(listener);
	ends[1].fd = run->channel;
	TEMP_FAILURE_RETRY(poll(ends, ARRAY_LEN(ends), -1));
	kill(init, SIGKILL);
	_exit(waitpid(init, &status, 0) < 0 || ends[0].revents ? 0 : exit_code(status));
}

/* The link's other end is left for the sandbox's init to inherit. */
void engine_start(struct run *run)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	run->keeper.name = "engine";
	run->keeper.pid = spawn(0, &run->keeper.control);
	close(ends[run->keeper.pid ? 1 : 0]);
	run->engine_link = ends[run->keeper.pid ? 0 : 1];
	if (run->keeper.pid == 0)
		run_keeper(run);
}
