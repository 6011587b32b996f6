/*
 * What a command's parent does while it runs. That is process 1, at whose exit the kernel ends
 * every other process; or for `snugc exec` a fork of it.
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

enum { RELAY_FD = STDIN_FILENO, PTY_FD = STDOUT_FILENO };

/* The process group to kill when the time is up. A signal handler needs it. */
static volatile sig_atomic_t overdue;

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

/* The end of the channel means that the other side was killed, which ends the command too. */
static void obey_channel(struct run *run, struct pollfd *channel, pid_t command)
{
	AUTO_CLOSE int client = -1;
	int message = receive_byte(CHANNEL_FD, &client);

	if (message == JOIN && fork() == 0)
		join(run, client);
	if (message > SIGNAL) {
		signal_job(command, message - SIGNAL);
		signal_job(command, SIGCONT);
	} else if (message < 0) {
		signal_job(command, SIGKILL);
		channel->fd = -1;
	}
}

_Noreturn static void finish(const struct run *run, int wait_status)
{
	int status = overdue ? EXIT_TIME_LIMIT : exit_code(wait_status);

	if (overdue)
		kill(-overdue, SIGKILL);
	if (WIFSIGNALED(wait_status))
		send_byte(CHANNEL_FD, (unsigned char)(SIGNAL + WTERMSIG(wait_status)), -1);
	/* As a session's leader exits, the kernel hangs up on all that is in the foreground. */
	if (run->terminal)
		tcsetpgrp(PTY_FD, getpid());
	if (getpid() == 1)
		remains_send(run, status);
	else if (send_byte(CHANNEL_FD, EXITED, -1))
		send_byte(CHANNEL_FD, (unsigned char)status, -1);
	_exit(status);
}

static void collect(const struct run *run, const struct pollfd *relay, pid_t command)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;)
		if (pid == command && !WIFSTOPPED(status))
			finish(run, status);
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
	if (!timer_has_expired())
		return;
	kill(-overdue, SIGKILL);
	_exit(EXIT_TIME_LIMIT);
}

/* The command has its grace. That ends even if a full stderr holds up the message. */
static void end_for_time(const struct run *run, pid_t command)
{
	sigset_t alarm_only;

	overdue = command;
	send_byte(CHANNEL_FD, TIME_RAN_OUT, -1);
	signal_job(command, SIGTERM);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	alarm(limit_seconds(run, "grace", 1));
	if (signal(SIGALRM, exit_out_of_time) == SIG_ERR ||
	    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL) < 0)
		_exit(EXIT_TIME_LIMIT);
	/* `snugc exec` says this for its own command. */
	if (getpid() != 1)
		return;
	/* CAN ends an escape sequence that the command left open, which would hide the message. */
	if (isatty(STDERR_FILENO))
		write_all(STDERR_FILENO, "\x18", 1);
	warning("the time limit has run out; raise limits.timeout to allow more");
}

/* Nothing of the host's stays open here but stderr, and the channel. */
static void close_host_descriptors(const struct run *run, int pty)
{
	if (run->terminal ? dup2(run->terminal->control, RELAY_FD) < 0 || dup2(pty, PTY_FD) < 0
			  : close_range(STDIN_FILENO, STDOUT_FILENO, 0) < 0)
		die("cannot rearrange init's descriptors: %m");
	if (dup2(run->channel, CHANNEL_FD) < 0 || close_range(CHANNEL_FD + 1, ~0U, 0) < 0)
		die("cannot close init's descriptors: %m");
}

void reap(struct run *run, pid_t command, int pty, unsigned int seconds)
{
	enum { SIGNALS, RELAY, CHANNEL };
	struct pollfd events[] = { [SIGNALS] = { -1, POLLIN, 0 },
				   [RELAY] = { run->terminal ? RELAY_FD : -1, POLLIN, 0 },
				   [CHANNEL] = { CHANNEL_FD, POLLIN, 0 } };
	struct signalfd_siginfo got;

	close_host_descriptors(run, pty);
	events[SIGNALS].fd = signalfd(-1, &run->caught, SFD_CLOEXEC | SFD_NONBLOCK);
	overdue = 0; /* a fork of init has the first command's */
	alarm(seconds);
	while (events[SIGNALS].fd >= 0 &&
	       TEMP_FAILURE_RETRY(poll(events, ARRAY_LEN(events), -1)) > 0) {
		if (events[RELAY].revents)
			obey_relay(&events[RELAY], command);
		if (events[CHANNEL].revents)
			obey_channel(run, &events[CHANNEL], command);
		if (read(events[SIGNALS].fd, &got, sizeof(got)) != sizeof(got))
			continue;
		if (got.ssi_signo == SIGCHLD) {
			collect(run, &events[RELAY], command);
		} else if (got.ssi_signo == SIGALRM && seconds && timer_has_expired()) {
			end_for_time(run, command);
		} else if (got.ssi_pid == 0) { /* from outside the sandbox */
			signal_job(command, (int)got.ssi_signo);
			signal_job(command, SIGCONT);
		}
	}
	die("cannot wait for the command: %m");
}
