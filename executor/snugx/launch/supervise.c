/* What snugx does on the host while the sandbox runs, and after it has ended. */
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

/* A signal that the caller ignores, as under nohup, stays ignored here and in the command. */
void signals_catch(struct run *run)
{
	static const int forwarded[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	static const int own[] = { SIGCHLD, SIGALRM, SIGPIPE, SIGTTOU };
	struct sigaction action;

	sigemptyset(&run->caught);
	for (size_t i = 0; i < ARRAY_LEN(forwarded); i++)
		if (sigaction(forwarded[i], NULL, &action) < 0 || action.sa_handler != SIG_IGN)
			sigaddset(&run->caught, forwarded[i]);
	for (size_t i = 0; i < ARRAY_LEN(own); i++)
		sigaddset(&run->caught, own[i]);
	if (signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
	    sigprocmask(SIG_BLOCK, &run->caught, &run->callers_mask) < 0)
		die("cannot catch signals: %m");
}

/* Returns whether init is among the children that have ended. */
static bool collect(struct run *run, int *init_status)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid == run->init) {
			*init_status = status;
			return true;
		}
		if (pid == run->keeper.pid)
			service_ended(&run->keeper, status);
		for (size_t i = 0; i < run->helper_count; i++)
			if (pid == run->helpers[i].pid)
				service_ended(&run->helpers[i], status);
	}
	return false;
}

static int wait_for_init(struct run *run)
{
	int status = 0, forwarded = 0, got;

	while ((got = sigwaitinfo(&run->caught, NULL)) != SIGCHLD || !collect(run, &status)) {
		if (got < 0 || got == SIGCHLD || got == SIGPIPE || got == SIGTTOU)
			continue;
		/* The command has one second, unless a second signal comes first. */
		kill(run->init, forwarded ? SIGKILL : got);
		forwarded = forwarded ? forwarded : got;
		alarm(1);
	}
	alarm(0);
	return WIFSIGNALED(status) && forwarded ? 128 + forwarded : exit_code(status);
}

int supervise(struct run *run)
{
	int status = wait_for_init(run), input;
	bool not_found = false;

	/* init may have sent the command's stdin, and a bare byte if there was no such command. */
	while (receive_fd(run->channel, &input))
		if (input >= 0)
			lseek(STDIN_FILENO, lseek(input, 0, SEEK_CUR), SEEK_SET);
		else
			not_found = true;
	/* The terminal is restored before any report, and containers end before their store is
	 * free. */
	service_stop(run->terminal);
	service_stop(&run->keeper);
	for (size_t i = 0; i < run->helper_count; i++)
		service_stop(&run->helpers[i]);
	if (not_found)
		service_explain_not_found(run);
	return status;
}
