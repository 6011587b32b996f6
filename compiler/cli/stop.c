/* snugc stop [RUN]: ends a sandbox as TERM does, and waits until it has. */
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/runs/choose.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/util/json.h"

/* Beyond the command's grace, for the helpers to finish. */
#define SPARE_SECONDS 30

/* While the record's lock stands, its holder lives, and so no other process has that id. */
static int open_snugx(const json_t *variables, const json_t *run)
{
	AUTO_CLOSE int record = record_of_run(variables, text(run, "id"));
	pid_t holder = record_holder(record);
	int snugx = holder > 0 ? (int)syscall(SYS_pidfd_open, holder, 0) : -1;

	if (record_holder(record) == 0)
		close_fd(&snugx);
	else if (snugx < 0)
		die("%s runs on another machine, or outside this container; stop it there",
		    run_label(run));
	return snugx;
}

static void send_signal(int process, int number)
{
	syscall(SYS_pidfd_send_signal, process, number, NULL, 0);
}

static bool ends_within(int process, json_int_t seconds)
{
	struct timespec limit = { .tv_sec = (time_t)seconds };

	return ppoll(&(struct pollfd){ .fd = process, .events = POLLIN }, 1, &limit, NULL) > 0;
}

int verb_stop(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *variables, *run;
	int snugx;

	next_option(&line, "", NULL);
	expect_operands(&line, 0, 1);
	failure_status = EXIT_NO;
	variables = variables_for_target(".");
	run = run_choose(variables, line.operands[0]);
	snugx = open_snugx(variables, run);
	if (snugx < 0)
		return 0;
	send_signal(snugx, SIGTERM);
	send_signal(snugx, SIGCONT);
	if (ends_within(snugx, number(run, "grace") + SPARE_SECONDS))
		return 0;
	warning("%s did not end when it was asked to, and is killed", run_label(run));
	send_signal(snugx, SIGKILL);
	return ends_within(snugx, SPARE_SECONDS) ? 0 : EXIT_NO;
}
