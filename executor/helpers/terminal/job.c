/* Job control: to the user's shell, snugx stops and continues as the command does. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"

#define HAND_OVER_PTY 0
#define STOP_WAIT_MS 300
#define LAST_OUTPUT_ROUNDS 8

static void order(int what)
{
	send(SERVICE_CONTROL_FD, &(char){ (char)what }, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void job_claim_terminal(struct terminal *t)
{
	if (!t->wanted || t->held || !terminal_in_foreground(t))
		return;
	terminal_hold(t);
	if (!t->given)
		order(HAND_OVER_PTY);
	if (t->waiting)
		order(SIGCONT);
	t->given = true;
	t->waiting = false;
}

/* What a full-screen program writes as it stops must come before the shell's prompt. */
static void return_terminal(struct terminal *t)
{
	for (int round = 0; round < LAST_OUTPUT_ROUNDS; round++)
		pass_output(t);
	discard_late_answers(t);
	terminal_release(t);
}

/*
 * Takes a stop signal that is pending. A SIGCONT that came first has cancelled it, and the kernel
 * discards it where no shell could continue this job; either way there is no stop to sleep through.
 */
static void take_pending_stop(int number)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, number);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
}

static void resume(struct terminal *t)
{
	t->typed_stop = false;
	job_claim_terminal(t);
	terminal_copy_size(t);
	order(SIGCONT);
}

void job_suspend(struct terminal *t)
{
	struct pollfd report = { .fd = SERVICE_CONTROL_FD, .events = POLLIN };
	char stopped;

	order(SIGTSTP);
	poll(&report, 1, t->waiting ? 0 : STOP_WAIT_MS);
	return_terminal(t);
	take_pending_stop(SIGTSTP);
	recv(SERVICE_CONTROL_FD, &stopped, 1, MSG_DONTWAIT);
	resume(t);
}

/* The user's key stops the whole job, as on the host. The sandbox alone stops only its own run. */
static void stop_job(struct terminal *t, int number, bool whole)
{
	return_terminal(t);
	if (whole) {
		kill(0, number);
	} else {
		syscall(SYS_pidfd_send_signal, t->own_pidfd, number, NULL, 0);
		syscall(SYS_pidfd_send_signal, t->snugx_pidfd, number, NULL, 0);
	}
	take_pending_stop(number);
}

/*
 * A shell's `suspend` sends SIGSTOP. Unless snugx is a job of the user's shell, nobody would
 * continue it, and so the run is left for the sandbox to continue.
 */
static bool is_suspension(const struct terminal *t, int number)
{
	bool is_job = t->held && getpgid(t->snugx) == t->snugx;

	return number == SIGTSTP || (number == SIGSTOP && (t->typed_stop || is_job));
}

void job_command_stopped(struct terminal *t, int number)
{
	if ((number == SIGTTIN || number == SIGTTOU) && !t->held) {
		t->wanted = t->waiting = true;
		if (!terminal_in_foreground(t))
			stop_job(t, SIGTTIN, true);
	} else if (is_suspension(t, number)) {
		stop_job(t, SIGTSTP, t->typed_stop);
		resume(t);
	} else if (number != SIGSTOP) { /* it asked just before it was handed the pty */
		order(HAND_OVER_PTY);
		order(SIGCONT);
	}
}
