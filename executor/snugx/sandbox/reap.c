/*
 * What process 1 does while the command runs. When it exits, the kernel ends every other process.
 *
 * Job control is the terminal helper's to decide. init sends it the number of the signal that
 * stopped the command. It sends init a signal for the command, or 0 to hand it the pty.
 */
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "executor/snugx/snugx.h"

enum { RELAY_FD = STDIN_FILENO, PTY_FD = STDOUT_FILENO, CHANNEL_FD = STDERR_FILENO + 1 };

static void signal_job(pid_t command, int number)
{
	pid_t group = getpgid(command);

	kill(group > 1 ? -group : command, number);
}

static void obey_relay(struct pollfd *relay, pid_t command)
{
	unsigned char order;

	if (read(RELAY_FD, &order, 1) != 1)
		relay->fd = -1;
	else if (order)
		signal_job(command, order);
	else
		tcsetpgrp(PTY_FD, getpgid(command));
}

_Noreturn static void finish(const struct run *run, int status)
{
	remains_send(run, CHANNEL_FD, status);
	_exit(status);
}

static void collect(const struct run *run, const struct pollfd *relay, pid_t command,
		    bool out_of_time)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;)
		if (pid == command && !WIFSTOPPED(status))
			finish(run, out_of_time ? EXIT_TIME_LIMIT : exit_code(status));
		else if (pid == command)
			send(relay->fd, &(char){ (char)WSTOPSIG(status) }, 1,
			     MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The sandbox can send SIGALRM too, and one that is pending swallows the kernel's. */
static bool timer_has_expired(void)
{
	struct itimerval left;

	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is a bare system call. */
	return getitimer(ITIMER_REAL, &left) < 0 || !timerisset(&left.it_value);
}

static void exit_out_of_time(int signal_number)
{
	(void)signal_number;
	if (timer_has_expired())
		_exit(EXIT_TIME_LIMIT);
}

/* The command has one second more. That ends even if a full stderr holds up the message. */
static void end_for_time(pid_t command)
{
	sigset_t alarm_only;

	signal_job(command, SIGTERM);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	alarm(1);
	if (signal(SIGALRM, exit_out_of_time) == SIG_ERR ||
	    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL) < 0)
		_exit(EXIT_TIME_LIMIT);
	/* CAN ends an escape sequence that the command left open, which would hide the message. */
	if (isatty(STDERR_FILENO))
		write_all(STDERR_FILENO, "\x18", 1);
	warning("the time limit has run out; raise limits.timeout to allow more");
}

/* Nothing of the host's stays open here but stderr, and the channel to snugx. */
static void close_host_descriptors(const struct run *run, int pty)
{
	if (run->terminal ? dup2(run->terminal->control, RELAY_FD) < 0 || dup2(pty, PTY_FD) < 0
			  : close_range(STDIN_FILENO, STDOUT_FILENO, 0) < 0)
		die("cannot rearrange init's descriptors: %m");
	if (dup2(run->channel, CHANNEL_FD) < 0 || close_range(CHANNEL_FD + 1, ~0U, 0) < 0)
		die("cannot close init's descriptors: %m");
}

void reap(const struct run *run, pid_t command, int pty)
{
	struct pollfd events[] = { { -1, POLLIN, 0 },
				   { run->terminal ? RELAY_FD : -1, POLLIN, 0 } };
	struct signalfd_siginfo got;
	bool out_of_time = false;
	unsigned int seconds = 0;
	json_t *limit;

	close_host_descriptors(run, pty);
	events[0].fd = signalfd(-1, &run->caught, SFD_CLOEXEC | SFD_NONBLOCK);
	FOR_EACH (limit, member(run->plan, "limits"))
		if (text_is(limit, "name", "timeout"))
			seconds = (unsigned int)number(limit, "value");
	alarm(seconds);
	while (events[0].fd >= 0 && TEMP_FAILURE_RETRY(poll(events, ARRAY_LEN(events), -1)) > 0) {
		if (events[1].revents)
			obey_relay(&events[1], command);
		if (read(events[0].fd, &got, sizeof(got)) != sizeof(got))
			continue;
		if (got.ssi_signo == SIGCHLD) {
			collect(run, &events[1], command, out_of_time);
		} else if (got.ssi_signo == SIGALRM && seconds && timer_has_expired()) {
			out_of_time = true;
			end_for_time(command);
		} else if (got.ssi_pid == 0) { /* from outside the sandbox */
			signal_job(command, (int)got.ssi_signo);
			signal_job(command, SIGCONT);
		}
	}
	die("cannot wait for the command: %m");
}
