/* Starts a command, as a job on a pty of its own. The sandbox is complete by now. */
#include <sys/ioctl.h>

#include "executor/snugx/snugx.h"

/* In a session of its own, the sandbox knows no terminal but the pty that it is given here. */
int take_terminal(struct run *run)
{
	AUTO_CLOSE int master = -1;
	int pty = -1;

	if (setsid() < 0)
		die("cannot start a session: %m");
	if (run->terminal) {
		master = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (master >= 0 && unlockpt(master) == 0)
			pty = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (pty < 0 || ioctl(pty, TIOCSCTTY, 0) < 0 ||
		    !send_fd(run->terminal->control, master))
			die("cannot give the sandbox a terminal: %m");
		service_await(run->terminal);
	}
	descriptors_replace_terminals(run, pty);
	return pty;
}

_Noreturn static void become_command(struct run *run, int pty)
{
	bool foreground = run->terminal && flag(run->terminal->reply, "foreground");
	char *shell[] = { format("%s", variable(run->variables, "shell")), NULL };
	char **argv = run->command[0] ? run->command : shell;

	if (setpgid(0, 0) < 0 || (foreground && tcsetpgrp(pty, getpid()) < 0))
		die("cannot make the command a job: %m");
	if (run->start && chdir(run->start) < 0)
		die("cannot start in %s: %m; grant it, or start elsewhere", run->start);
	umask(run->callers_umask);
	sockets_activate(run);
	limits_apply(run);
	if (sigprocmask(SIG_SETMASK, &run->callers_mask, NULL) < 0)
		die("cannot restore the signal mask: %m");
	execvp(argv[0], argv);
	if (errno != ENOENT && errno != ENOTDIR) {
		warning("%s: cannot be executed: %m", argv[0]);
		_exit(EXIT_NOT_EXECUTABLE);
	}
	warning("%s: not found in the sandbox", argv[0]);
	channel_send(run, COMMAND_NOT_FOUND, -1);
	_exit(EXIT_NOT_FOUND);
}

pid_t command_start(struct run *run, int pty)
{
	pid_t command = fork();

	if (command < 0)
		die("cannot start the command: %m; check `ulimit -u`");
	if (command == 0)
		become_command(run, pty);
	/* Both sides make the group, so that it stands before either goes on. */
	setpgid(command, command);
	return command;
}
