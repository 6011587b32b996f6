/*
 * snugx starts each helper on the host. init introduces it to the sandbox and takes its reply;
 * the end of its control socket tells it that the run is over.
 */
#include <sys/socket.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

#define CONTROL_FD 3

static void start_helper(struct run *run, struct helper *helper)
{
	const char *program = text(helper->entry, "helper");
	size_t count = 0;
	char **argv;

	if (strchr(program, '/'))
		die("the plan's helper %s is not a bare name; compile the plan again", program);
	host_sockets_open(run, helper->entry);
	helper->pid = spawn(0, &helper->control);
	if (helper->pid > 0)
		return;
	while (run->command[count])
		count++;
	argv = allocate(count + 2, sizeof(*argv));
	argv[0] = installed_path(format("libexec/snug/%s", program));
	memcpy(argv + 1, run->command, count * sizeof(*argv));
	if (dup2(helper->control, CONTROL_FD) >= 0 && fcntl(CONTROL_FD, F_SETFD, 0) == 0 &&
	    chdir("/") == 0)
		execv(argv[0], argv);
	die("cannot run the helper %s: %m; install snug again", argv[0]);
}

static bool has_terminal(const struct run *run)
{
	AUTO_CLOSE int controlling = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	for (int fd = 0; fd < FD_SETSIZE; fd++)
		if (FD_ISSET(fd, &run->kept) && isatty(fd))
			return true;
	return controlling >= 0;
}

void services_start(struct run *run)
{
	json_t *services = member(run->plan, "services"), *entry;

	run->helpers = allocate(json_array_size(services), sizeof(*run->helpers));
	FOR_EACH (entry, services) {
		struct helper *helper = &run->helpers[run->helper_count++];

		helper->entry = entry;
		helper->name = text(entry, text(entry, "name") ? "name" : "helper");
		if (text_is(entry, "when", "terminal") && has_terminal(run))
			run->terminal = helper;
		if (!text(entry, "when") || helper == run->terminal)
			start_helper(run, helper);
	}
}

struct helper *service_named(struct run *run, const char *name)
{
	for (size_t i = 0; i < run->helper_count; i++)
		if (run->helpers[i].pid && strcmp(run->helpers[i].name, name) == 0)
			return &run->helpers[i];
	die("the plan relies on the service %s, which it lacks; compile the plan again", name);
}

/* A helper that refuses the launch has said why, and snugx reports one that crashed. */
static void or_give_up(bool succeeded)
{
	if (!succeeded)
		_exit(EXIT_REFUSED);
}

void service_introduce(struct run *run, struct helper *helper)
{
	json_t *entry;

	or_give_up(send_json(helper->control,
			     json_pack("{sO sO sO sO si}", "service", helper->entry, "plan",
				       run->plan, "variables", run->variables, "writable",
				       run->links.writable, "pid", run->init)));
	FOR_EACH (entry, member(helper->entry, "listen")) {
		AUTO_CLOSE int fd = socket_for_helper(run, entry);

		or_give_up(send_fd(helper->control, fd));
	}
}

json_t *service_await(struct helper *helper)
{
	if (!helper->reply)
		helper->reply = receive_json(helper->control);
	or_give_up(helper->reply);
	return helper->reply;
}

void service_ended(struct helper *helper, int wait_status)
{
	helper->pid = 0;
	if (exit_code(wait_status) != 0 && exit_code(wait_status) != EXIT_REFUSED)
		warning("the service %s died with status %d, and the sandbox is without it; run "
			"`snugc doctor`, and start again",
			helper->name, exit_code(wait_status));
}

void service_stop(struct helper *helper)
{
	int status;

	if (!helper || !helper->pid)
		return;
	if (shutdown(helper->control, SHUT_WR) < 0 || kill(helper->pid, SIGCONT) < 0)
		kill(helper->pid, SIGKILL);
	if (waitpid(helper->pid, &status, 0) > 0)
		service_ended(helper, status);
}

void service_explain_not_found(struct run *run)
{
	for (struct helper *h = run->helpers; h < run->helpers + run->helper_count; h++)
		if (text_is(h->entry, "when", "not-found")) {
			start_helper(run, h);
			service_introduce(run, h);
			service_stop(h);
		}
}
