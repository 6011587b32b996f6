/*
 * snugx starts each helper on the host. init introduces it to the sandbox and takes its reply;
 * the end of its control socket tells it that the run is over.
 */
#include <dirent.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

static void start_helper(struct run *run, struct helper *helper)
{
	host_sockets_open(run, helper);
	helper->pid = spawn_helper(helper->service.helper, run->command, &helper->control);
}

static bool has_terminal(const struct run *run)
{
	AUTO_CLOSE int controlling = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	for (int fd = 0; fd < FD_SETSIZE; fd++)
		if (FD_ISSET(fd, &run->kept) && isatty(fd))
			return true;
	return controlling >= 0;
}

static struct helper *add_helper(struct run *run, json_t *entry)
{
	struct helper **end = &run->helpers;

	while (*end)
		end = &(*end)->next;
	*end = allocate(1, sizeof(**end));
	**end = (struct helper){ service_decode(entry), entry, .control = -1 };
	return *end;
}

static bool is_started_when(const struct helper *helper, const char *when)
{
	return helper->service.when && strcmp(helper->service.when, when) == 0;
}

static bool has_entries(const struct run *run, const char *directory)
{
	struct dirent **names;

	return scandir(expand(run->variables, directory), &names, NULL, NULL) > 2;
}

/* For a helper that needs nothing of the sandbox. init introduces the others. */
static struct helper *start_and_introduce(struct run *run, struct helper *helper)
{
	start_helper(run, helper);
	service_introduce(run, helper);
	return helper;
}

struct helper *service_call(struct run *run, const char *name, json_t *config)
{
	json_t *entry = json_pack("{ss so*}", "helper", name, "config", config);

	return start_and_introduce(run, add_helper(run, entry));
}

/* One that starts first may move snugx to another cgroup, and name the one for the sandbox. */
void services_start_first(struct run *run)
{
	json_t *entry;

	/* The engine is stopped first, so that containers end before their store is free. */
	if (member(run->plan, "engine"))
		run->engine = add_helper(run, json_pack("{ss}", "helper", "engine"));
	FOR_EACH (entry, member(run->plan, "services")) {
		struct helper *helper = add_helper(run, entry);

		if (!is_started_when(helper, "first"))
			continue;
		start_and_introduce(run, helper);
		if (text(service_await(helper), "cgroup"))
			bind_variable(run->variables, "cgroup", text(helper->reply, "cgroup"));
	}
}

void services_start(struct run *run)
{
	/* The compiler cannot ask for this one, as plans of format 1 need it too. */
	if (strstr(run->canonical, "{store}"))
		add_helper(run, json_pack("{ss}", "helper", "store"));
	if (has_entries(run, WATCH_RECORDS) || has_entries(run, MOVED_RECORDS))
		add_helper(run, json_pack("{ss}", "helper", "findings"));
	if (has_entries(run, SCRATCH_STORE))
		add_helper(run, json_pack("{ss}", "helper", "sweep"));
	FOR_EACH_HELPER (helper, run) {
		if (is_started_when(helper, "terminal") && has_terminal(run))
			run->terminal = helper;
		if (!helper->reply && (!helper->service.when || helper == run->terminal))
			start_helper(run, helper);
	}
}

/* It gets the control socket, the way to init, and the way to each helper. */
void control_start(struct run *run)
{
	json_t *names = json_array();
	const struct helper *control;

	FOR_EACH_HELPER (helper, run)
		append(names, json_string(helper->service.helper));
	control = service_call(run, "control", json_pack("{so}", "helpers", names));
	send_fd(control->control, run->calls);
	send_fd(control->control, run->channel);
	for (const struct helper *helper = run->helpers; helper != control; helper = helper->next)
		send_fd(control->control, helper->service.when ? -1 : helper->control);
	close_fd(&run->calls);
}

struct helper *service_named(struct run *run, const char *name)
{
	FOR_EACH_HELPER (helper, run)
		if (helper->pid && strcmp(helper->service.name, name) == 0)
			return helper;
	die("the plan relies on the service %s, which it lacks; compile the plan again", name);
}

/* If this fails, no reply comes. That stops a launch, but not a run whose command has started. */
void service_introduce(struct run *run, struct helper *helper)
{
	json_t *start = json_string(run->start ? run->start : "."), *entry;
	bool sent = send_json(helper->control,
			      json_pack("{sO sO sO sO si so?}", "service", helper->entry, "plan",
					run->plan, "variables", run->variables, "writable",
					run->links.writable, "pid", run->init, "start", start));

	FOR_EACH (entry, helper->service.listen) {
		AUTO_CLOSE int fd = socket_for_helper(run, entry);

		sent = sent && send_fd(helper->control, fd);
	}
	if (!sent && shutdown(helper->control, SHUT_WR) < 0)
		die("cannot talk to the service %s: %m; run `snugc doctor`", helper->service.name);
}

json_t *service_await(struct helper *helper)
{
	if (!helper->reply)
		helper->reply = receive_json(helper->control);
	exit_unless(helper->reply);
	return helper->reply;
}

void service_ended(struct helper *helper, int wait_status)
{
	helper->pid = 0;
	/* A child of the helper may hold the other end, and init must not wait for a reply. */
	shutdown(helper->control, SHUT_RD);
	helper->ends_run = exit_code(wait_status) == EXIT_ENDS_RUN;
	if (exit_code(wait_status) != 0 && exit_code(wait_status) != EXIT_REFUSED &&
	    !helper->ends_run)
		warning("the service %s died with status %d, and the sandbox is without it; run "
			"`snugc doctor`, and start again",
			helper->service.name, exit_code(wait_status));
}

/* A helper may have work to finish. It is told if the user does not want to wait for that. */
void service_stop(const struct run *run, struct helper *helper)
{
	int status = 0;

	if (!helper || !helper->pid)
		return;
	if (shutdown(helper->control, SHUT_WR) < 0 || kill(helper->pid, SIGCONT) < 0)
		kill(helper->pid, SIGKILL);
	while (waitpid(helper->pid, &status, WNOHANG) == 0) {
		int got = sigwaitinfo(&run->caught, NULL);

		if (is_request_to_end(got))
			kill(helper->pid, got);
	}
	service_ended(helper, status);
}

static void give_hints(struct run *run, const struct ending *ending)
{
	struct helper *helper =
		service_call(run, "hints", json_pack("{si}", "status", ending->status));
	json_t *descriptor;

	FOR_EACH (descriptor, ending->remains) {
		AUTO_CLOSE int fd = (int)json_integer_value(descriptor);

		send_fd(helper->control, fd);
	}
	service_stop(run, helper);
}

void services_conclude(struct run *run, const struct ending *ending)
{
	/* The terminal is restored before any report. */
	service_stop(run, run->terminal);
	/* The remains keep the sandbox's mounts alive, so they go before any store is looked at. */
	if (json_array_size(ending->remains) > 0)
		give_hints(run, ending);
	FOR_EACH_HELPER (helper, run)
		service_stop(run, helper);
	FOR_EACH_HELPER (helper, run)
		if (ending->command_not_found && is_started_when(helper, "not-found"))
			service_stop(run, start_and_introduce(run, helper));
	if (has_entries(run, SCRATCH_STORE))
		service_stop(run, service_call(run, "sweep", NULL));
}
