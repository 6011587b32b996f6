/* The terminal service. terminal.h says how it works. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"
#include "executor/lib/service/confine.h"

/* A shell gives a running job the terminal without any signal. */
#define LOOK_AGAIN_MS 200

enum { CONTROL, NEWS, STOP, KEYBOARD, SCREEN, PTY, WATCHED };

static int watch_signals(int first, int second)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, first);
	sigaddset(&set, second);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	sigaddset(&set, SIGTTIN);
	if (fd < 0 || sigprocmask(SIG_BLOCK, &set, NULL) < 0)
		die("cannot watch for signals: %m");
	return fd;
}

static void watch_snugx(struct terminal *t)
{
	t->snugx_pidfd = (int)syscall(SYS_pidfd_open, t->snugx, 0);
	t->own_pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);
	/* Unlike SIGKILL, SIGCONT leaves time to restore the modes; it also ends a stop. */
	if (t->snugx_pidfd < 0 || t->own_pidfd < 0 || prctl(PR_SET_PDEATHSIG, SIGCONT) < 0)
		die("cannot watch snugx: %m");
}

/* False if snugx is gone. */
static bool take_news(struct terminal *t, int news)
{
	struct signalfd_siginfo got;

	while (read(news, &got, sizeof(got)) == sizeof(got))
		if (got.ssi_signo == SIGCONT && !terminal_is_raw(t))
			t->held = false;
	terminal_copy_size(t);
	return getppid() == t->snugx;
}

/* False once the run is over. */
static bool take_report(struct terminal *t)
{
	unsigned char stopped_by;

	if (read(SERVICE_CONTROL_FD, &stopped_by, 1) != 1)
		return false;
	job_command_stopped(t, stopped_by);
	return true;
}

static void await_event(const struct terminal *t, struct pollfd *events)
{
	short pty = (short)((output_waits(t) ? 0 : POLLIN) | (t->keys.end ? POLLOUT : 0));

	events[KEYBOARD] = (struct pollfd){ t->keyboard, t->held && !t->keys.end ? POLLIN : 0, 0 };
	events[SCREEN] = (struct pollfd){ t->screen, output_waits(t) ? POLLOUT : 0, 0 };
	events[PTY] = (struct pollfd){ pty ? t->pty : -1, pty, 0 };
	poll(events, WATCHED, !t->held && (t->wanted || t->is_input) ? LOOK_AGAIN_MS : -1);
}

/* Returns whether there is still a run, and a screen to show its last output on. */
static bool relay(struct terminal *t, int news, int stop)
{
	struct pollfd events[WATCHED] = { [CONTROL] = { SERVICE_CONTROL_FD, POLLIN, 0 },
					  [NEWS] = { news, POLLIN, 0 },
					  [STOP] = { stop, POLLIN, 0 } };

	for (;;) {
		terminal_mark_plain_lines(t);
		await_event(t, events);
		if ((events[NEWS].revents && !take_news(t, news)) ||
		    events[SCREEN].revents & (POLLHUP | POLLERR) ||
		    events[KEYBOARD].revents & (POLLHUP | POLLERR) ||
		    !pass_keys(t, t->held && events[KEYBOARD].revents))
			return false;
		if (!pass_output(t))
			return true;
		if (events[STOP].revents)
			job_suspend(t);
		else if (events[CONTROL].revents && !take_report(t))
			return true;
		/* A program that waits with poll, as Node does, is not stopped for it. */
		if (!t->wanted && t->is_input)
			t->wanted = terminal_has_unread_line(t);
		job_claim_terminal(t);
	}
}

static void read_config(struct terminal *t, const struct service *service)
{
	int clipboard = false;

	if (json_unpack(service->config, "{s?b !}", "clipboard", &clipboard) < 0)
		die("cannot understand the plan's config; compile the plan again");
	t->escapes.may_copy = clipboard;
}

/* This waits for the end, because a full-screen program would draw over it. */
static void report_clipboard(const struct escapes *escapes)
{
	if (escapes->dropped_copy)
		warning("the command tried to copy to your clipboard, and nothing was copied; select "
			"@clipboard to allow that");
	else if (escapes->dropped_paste)
		warning("the command asked to read your clipboard, which is never allowed; paste "
			"with your terminal's own key");
}

/* The restorer reads the modes and the flags in it. */
static struct terminal *allocate_shared_terminal(void)
{
	struct terminal *t =
		mmap(NULL, sizeof(*t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (t == MAP_FAILED)
		die("out of memory");
	return t;
}

int main(void)
{
	struct terminal *t = allocate_shared_terminal();
	struct service service;
	struct restorer restorer;
	int news = watch_signals(SIGWINCH, SIGCONT), stop = watch_signals(SIGTSTP, SIGTSTP);

	t->snugx = getppid();
	service_open_with_streams(&service);
	read_config(t, &service);
	terminal_find(t);
	watch_snugx(t);
	if (!receive_fd(SERVICE_CONTROL_FD, &t->pty) || fcntl(t->pty, F_SETFL, O_NONBLOCK) < 0)
		_exit(0);
	restorer = restorer_start(t);
	confine(CONFINE_TERMINAL);
	terminal_copy_modes(t);
	t->wanted = t->is_input && !t->shares_screen;
	t->given = t->wanted && terminal_in_foreground(t);
	json_object_set_new(service.reply, "foreground", json_boolean(t->given));
	service_ready(&service);
	job_claim_terminal(t);
	if (relay(t, news, stop))
		drain_output(t);
	terminal_release(t);
	restorer_stop(restorer);
	report_clipboard(&t->escapes);
	_exit(0);
}
