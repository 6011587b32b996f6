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

bool is_request_to_end(int signal_number)
{
	return signal_number == SIGTERM || signal_number == SIGINT || signal_number == SIGHUP ||
	       signal_number == SIGQUIT;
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
		FOR_EACH_HELPER (helper, run)
			if (pid == helper->pid)
				service_ended(helper, status);
	}
	return false;
}

static int wait_for_init(struct run *run)
{
	int status = 0, forwarded = 0, got;

	while ((got = sigwaitinfo(&run->caught, NULL)) != SIGCHLD || !collect(run, &status)) {
		if (!is_request_to_end(got) && got != SIGALRM)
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
	struct ending ending = { wait_for_init(run), .remains = json_array() };
	int fd;

	/* A lock holds while its descriptor waits in the channel, and until that is closed. */
	for (int message; (message = receive_byte(run->channel, &fd)) >= 0;)
		if (message == INPUT_IS_REOPENED)
			lseek(STDIN_FILENO, lseek(fd, 0, SEEK_CUR), SEEK_SET);
		else if (message == SCRATCH_IS_LOCKED)
			close(fd);
		else if (message == COMMAND_NOT_FOUND)
			ending.command_not_found = true;
		else if (message == REMAINS)
			append(ending.remains, json_integer(fd));
	services_conclude(run, &ending);
	return ending.status;
}
