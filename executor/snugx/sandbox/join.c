/*
 * `snugc exec`. This process is a fork of init, so it has the sandbox's view, environment and
 * filter, and no process of the sandbox can look into it. To the new command it is what init is to
 * the first.
 */
#include <argz.h>
#include <stdint.h>

#include "executor/snugx/snugx.h"

/* Returns the time limit. */
static unsigned int take_request(struct run *run)
{
	AUTO_CLOSE int fd = -1;
	size_t length = 0, count;
	char *strings = receive_fd(CHANNEL_FD, &fd) ? read_all(fd, SIZE_MAX, &length) : NULL;
	char **words;

	count = argz_count(strings, length);
	exit_unless(count >= REQUEST_COMMAND);
	words = allocate(count + 1, sizeof(*words));
	argz_extract(strings, length, words);
	run->start = words[REQUEST_START];
	run->command = words + REQUEST_COMMAND;
	return (unsigned int)strtoul(words[REQUEST_SECONDS], NULL, 10);
}

/* Each descriptor that arrives takes the lowest free number, which is the right one. */
static void take_streams(struct run *run)
{
	FD_ZERO(&run->kept);
	for (int stream = STDIN_FILENO, fd; stream <= STDERR_FILENO; stream++) {
		exit_unless(receive_fd(CHANNEL_FD, &fd) && fd == stream &&
			    fcntl(fd, F_SETFD, 0) == 0);
		FD_SET(fd, &run->kept);
	}
}

/* A run that a script started in the background ignores Ctrl-C. That is not for this command. */
static void reset_signals(struct run *run)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	signals_catch(run);
	sigemptyset(&run->callers_mask);
}

void join(struct run *run, int client)
{
	struct helper terminal = { 0 };
	unsigned int seconds;
	pid_t command;
	int pty;

	exit_unless(dup3(client, CHANNEL_FD, O_CLOEXEC) >= 0 &&
		    close_range(0, CHANNEL_FD - 1, 0) == 0 &&
		    close_range(CHANNEL_FD + 1, ~0U, 0) == 0);
	run->channel = CHANNEL_FD;
	reset_signals(run);
	seconds = take_request(run);
	take_streams(run);
	exit_unless(receive_fd(CHANNEL_FD, &terminal.control));
	run->terminal = terminal.control < 0 ? NULL : &terminal;
	run->box.activated = NULL;
	pty = take_terminal(run);
	command = command_start(run, pty);
	send_byte(CHANNEL_FD, JOINED, -1);
	reap(run, command, pty, seconds);
}
