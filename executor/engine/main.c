/*
 * Launches the container engine, a sibling of the sandbox, with snugx's own code for a view. To
 * snugx it is a helper, which is sent the id map's reply and the engine's socket once the
 * sandbox's view is finished.
 *
 *   launcher   joins the outer user namespace, and the sandbox's network and mounts
 *   `- init    process 1 of another pid namespace; builds the view
 *      `- the engine, in a user namespace of its own, which locks every mount of that view
 */
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>

#include "executor/engine/cover.h"
#include "executor/lib/service/service.h"
#include "executor/snugx/snugx.h"

#define LISTENER_FD 3

struct engine {
	struct service service;
	struct run run;
	int listener;
	json_t *sandboxs_paths;
	json_int_t ids; /* how many subordinate ids there are */
};

_Noreturn static void run_engine(struct engine *engine, int null)
{
	struct run *run = &engine->run;
	char **argv = argument_vector(member(run->box.plan, "command"));
	const char *hostname = text(run->plan, "hostname");
	struct pollfd first_client = { .fd = LISTENER_FD, .events = POLLIN };
	sigset_t none;

	channel_await(run, IDS_ARE_MAPPED);
	if (hostname && sethostname(hostname, strlen(hostname)) < 0)
		die("cannot set the engine's host name: %m; run `snugc doctor`");
	sysctls_apply(run);
	environment_build(run);
	capabilities_drop(member(run->box.plan, "capabilities"));
	landlock_apply(run);
	filter_load(&run->box);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			die("cannot detach the engine: %m");
	service_ready(&engine->service);
	umask(022);
	append(run->box.activated, json_pack("{si ss}", "fd", engine->listener, "name", "engine"));
	sockets_activate(run);
	sigemptyset(&none);
	if (close_range(LISTENER_FD + 1, ~0U, 0) == 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR &&
	    sigprocmask(SIG_SETMASK, &none, NULL) == 0 && poll(&first_client, 1, -1) > 0 && argv[0])
		execvp(argv[0], argv);
	_exit(EXIT_NOT_FOUND);
}

_Noreturn static void run_init(struct engine *engine)
{
	const char *map = format("0 0 1\n1 1 %" JSON_INTEGER_FORMAT "\n", engine->ids);
	struct run *run = &engine->run;
	int launcher = run->channel, null = open("/dev/null", O_RDWR | O_CLOEXEC), status = 0;
	pid_t child;

	umask(0);
	cgroup_join(run);
	if (null < 0 || setsid() < 0 || unshare(CLONE_NEWNS) < 0)
		die("cannot create the engine's namespaces: %m; run `snugc doctor`");
	view_begin(&run->box);
	view_build(run);
	view_enter(&run->box);
	cover_sandboxs_paths(&run->box, engine->sandboxs_paths);
	child = spawn(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP,
		      &run->channel);
	if (child == 0)
		run_engine(engine, null);
	write_setting(format("/proc/%d/uid_map", child), map);
	write_setting(format("/proc/%d/gid_map", child), map);
	capabilities_drop(NULL);
	channel_send(run, IDS_ARE_MAPPED, -1);
	/* Only the two channels stay open. By their end, the others know that this one is gone. */
	exit_unless(dup2(launcher, 0) >= 0 && dup2(run->channel, 1) >= 0 &&
		    close_range(2, ~0U, 0) == 0);
	for (pid_t pid = 0; pid >= 0 && pid != child;)
		pid = wait(&status);
	_exit(exit_code(status));
}

static int open_namespace(const struct engine *engine, const char *kind)
{
	int fd = open(format("/proc/%d/ns/%s", engine->service.pid, kind), O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die("cannot open the sandbox's %s namespace: %m; run `snugc doctor`", kind);
	return fd;
}

static void enter(int namespace)
{
	if (setns(namespace, 0) < 0)
		die("cannot join the sandbox's namespaces: %m; run `snugc doctor`");
	close(namespace);
}

/* Runs among the sandbox's mounts, in the order in which the engine's init will ask for them. */
static void share_mounts(const struct run *run)
{
	for (const struct mount *m = run->box.mounts; m < run->box.mounts + run->box.count; m++) {
		AUTO_CLOSE int source = -1, copy = -1;

		if (m->kind != KIND_SHARED)
			continue;
		source = open_without_links(AT_FDCWD, m->source, 0);
		if (source < 0 && errno != ENOENT && errno != ELOOP)
			die("cannot share %s with the engine: %m", m->source);
		if (source >= 0)
			copy = clone_tree(source, 0, m->source);
		channel_send(run, SHARED_MOUNT, copy);
	}
}

static void prepare(struct engine *engine)
{
	struct run *run = &engine->run;
	json_t *path, *ids;

	service_open(&engine->service);
	run->plan = engine->service.plan;
	run->variables = engine->service.variables;
	run->links = (struct link_rule){ variable(run->variables, "home"), json_object(), NULL };
	FOR_EACH (path, engine->service.writable)
		set_add(run->links.writable, json_string_value(path));
	box_resolve(run, member(run->plan, "engine"));
	list_writable(&run->box);
	engine->sandboxs_paths = sandboxs_paths(run, engine->service.writable);
	filter_compile(&run->box);
	ids = receive_json(SERVICE_CONTROL_FD);
	exit_unless(ids && receive_fd(SERVICE_CONTROL_FD, &engine->listener));
	engine->ids = number(ids, "ids");
}

static pid_t start(struct engine *engine)
{
	bool own_network = !text_is(member(engine->run.plan, "network"), "mode", "host");
	int mounts = open_namespace(engine, "mnt"), network = open_namespace(engine, "net");
	pid_t init;

	enter(open_namespace(engine, "user"));
	if (own_network)
		enter(network);
	init = spawn(CLONE_NEWPID, &engine->run.channel);
	if (init == 0)
		run_init(engine);
	close(engine->listener);
	enter(mounts);
	share_mounts(&engine->run);
	return init;
}

/* Ends as the engine did, or quietly if the run is over first. */
static int supervise_init(const struct engine *engine, pid_t init)
{
	struct pollfd ends[] = { { SERVICE_CONTROL_FD, POLLIN, 0 },
				 { engine->run.channel, POLLIN, 0 } };
	int status;

	TEMP_FAILURE_RETRY(poll(ends, ARRAY_LEN(ends), -1));
	kill(init, SIGKILL);
	return waitpid(init, &status, 0) < 0 || ends[0].revents ? 0 : exit_code(status);
}

int main(void)
{
	struct engine engine = { .listener = -1 };

	prepare(&engine);
	_exit(supervise_init(&engine, start(&engine)));
}
