/*
 * A second process, which puts the terminal back if the relay is killed. It sleeps until then.
 * Its copy of the pty delays the sandbox's hangup, so the shell's prompt comes after its work.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"
#include "executor/lib/service/confine.h"

/* In a session of its own it is neither stopped nor killed with the job. */
_Noreturn static void restore_at_end(struct terminal *t, int lifeline)
{
	struct buffer undo = { 0 };
	char byte;

	if (setsid() < 0 || prctl(PR_SET_NAME, "restorer") < 0)
		die("cannot start the process that restores the terminal: %m");
	confine(CONFINE_TERMINAL);
	close(STDERR_FILENO);
	close(SERVICE_CONTROL_FD);
	if (TEMP_FAILURE_RETRY(read(lifeline, &byte, 1)) == 0) {
		sequence_end_modes(t->escapes.reporting, &undo);
		terminal_release(t);
	}
	_exit(write_all(t->screen, undo.data, undo.length) ? 0 : 1);
}

struct restorer restorer_start(struct terminal *t)
{
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	pid = fork();
	if (pid < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	close(ends[pid ? 0 : 1]);
	if (pid == 0)
		restore_at_end(t, ends[0]);
	return (struct restorer){ pid, ends[1] };
}

void restorer_stop(struct restorer restorer)
{
	close(restorer.lifeline);
	TEMP_FAILURE_RETRY(waitpid(restorer.pid, NULL, 0));
}
