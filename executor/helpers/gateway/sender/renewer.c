/*
 * It keeps what the sender gave up, the host's files and environment, and reads only the monitor's
 * orders. Each value is fetched in a new process, which so applies the checks to the host as it is
 * now, and takes the value with it when it ends.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/util/json.h"

/* A command has its own limit. This one is for a file that never answers. */
#define WORKER_SECONDS (COMMAND_SECONDS + 10)

static void end_group(int unused)
{
	(void)unused;
	kill(0, SIGKILL);
}

/* With no terminal, the command cannot ask for a passphrase that would be typed to the sandbox. */
static void become_worker(pid_t renewer)
{
	sigset_t alarm_only;

	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	close(CHILD_CALLS_FD);
	close(CHILD_ORDERS_FD);
	if (setsid() < 0 || signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
	    signal(SIGALRM, end_group) == SIG_ERR ||
	    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL) < 0 ||
	    prctl(PR_SET_PDEATHSIG, SIGALRM) < 0 || getppid() != renewer || unsetenv("GPG_TTY") < 0)
		_exit(EXIT_REFUSED);
	alarm(WORKER_SECONDS);
}

/* The answer's text is the fingerprint of the value, which is in its file; or else why not. */
static void fetch_and_answer(const json_t *entry, const json_t *variables, int monitor)
{
	struct fetched fetched = source_fetch(entry, variables);
	AUTO_FREE char *words = fetched.text ? fingerprint_of(fetched.text) : fetched.absence;
	AUTO_FREE char *value = fetched.text;
	int file = value ? memfd_create("value", MFD_CLOEXEC) : -1;
	struct packet answer;

	if (value && (!write_all(file, value, strlen(value)) || lseek(file, 0, SEEK_SET) < 0))
		return;
	packet_fill(&answer, value != NULL, NULL, words);
	packet_send(monitor, &answer, &file, 1);
}

void renewer_run(const struct service *service, const json_t *entries)
{
	pid_t renewer = getpid();
	struct packet order;
	json_t *entry;
	int monitor;

	if (setsid() < 0 || signal(SIGCHLD, SIG_IGN) == SIG_ERR || prctl(PR_SET_DUMPABLE, 0) < 0)
		die("cannot prepare to renew secrets: %m; run `snugc doctor`");
	while (packet_receive(CHILD_ORDERS_FD, &order, &monitor, 1)) {
		FOR_EACH (entry, entries)
			if (text_is(entry, "name", order.text) && fork() == 0) {
				become_worker(renewer);
				fetch_and_answer(entry, service->variables, monitor);
				end_group(0);
			}
		close_fd(&monitor);
	}
	_exit(0);
}
