/* What snugx does on the host while the sandbox runs, and after it has ended. */
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

/* A signal that the caller ignores, as under nohup, stays ignored here and in the command. */
void signals_catch(struct run *run)
{
	static const int forwarded[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	static const int own[] = { SIGCHLD, SIGALRM, SIGPIPE, SIGTTOU, SIGIO };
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
static bool collect(struct run *run, int *init_status, struct rusage *usage)
{
	int status;

	for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, usage)) > 0;) {
		if (pid == run->init) {
			*init_status = status;
			return true;
		}
		FOR_EACH_HELPER (helper, run) {
			if (pid == helper->pid)
				service_ended(helper, status);
			if (helper->ends_run)
				kill(run->init, SIGKILL);
		}
	}
	return false;
}

static int next_signal(struct run *run)
{
	if (poll(&(struct pollfd){ .fd = run->calls, .events = POLLIN }, 1, 0) > 0)
		control_start(run);
	return sigwaitinfo(&run->caught, NULL);
}

static void wait_for_init(struct run *run, struct ending *ending)
{
	int status = 0, forwarded = 0, got;
	struct rusage usage;

	while ((got = next_signal(run)) != SIGCHLD || !collect(run, &status, &usage)) {
		if (!is_request_to_end(got) && got != SIGALRM)
			continue;
		/* Ctrl-Z may have stopped them, and the command needs them to clean up. */
		FOR_EACH_HELPER (helper, run)
			if (helper->pid)
				kill(helper->pid, SIGCONT);
		/* The command has its grace, unless a second signal comes first. */
		kill(run->init, forwarded ? SIGKILL : got);
		forwarded = forwarded ? forwarded : got;
		alarm(limit_seconds(run, "grace", 1));
	}
	alarm(0);
	close_fd(&run->calls);
	if (WIFSIGNALED(status))
		ending->signal = forwarded ? forwarded : WTERMSIG(status);
	ending->status = ending->signal ? 128 + ending->signal : exit_code(status);
	ending->peak_bytes = usage.ru_maxrss * 1024;
}

struct ending supervise(struct run *run)
{
	struct ending ending = { .remains = json_array() };
	int fd;

	wait_for_init(run, &ending);
	/* A lock holds while its descriptor waits in the channel, and until that is closed. */
	for (int message; (message = receive_byte(run->channel, &fd)) >= 0;)
		if (message == INPUT_IS_REOPENED)
			lseek(STDIN_FILENO, lseek(fd, 0, SEEK_CUR), SEEK_SET);
		else if (message == SCRATCH_IS_LOCKED)
			close(fd);
		else if (message == COMMAND_NOT_FOUND)
			ending.command_not_found = true;
		else if (message == TIME_RAN_OUT)
			ending.out_of_time = true;
		else if (message == REMAINS)
			append(ending.remains, json_integer(fd));
		else if (message > SIGNAL)
			ending.signal = message - SIGNAL;
	services_conclude(run, &ending);
	FOR_EACH_HELPER (helper, run)
		if (helper->ends_run)
			ending = (struct ending){ .status = EXIT_REFUSED, .service_failed = true };
	return ending;
}
