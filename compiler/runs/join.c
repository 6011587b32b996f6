#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/runs/choose.h"
#include "compiler/runs/join.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/channel.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/memory.h"
#include "executor/lib/runs/read.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/spawn.h"
#include "executor/lib/util/json.h"

struct helper {
	pid_t pid; /* 0 if there is none */
	int control;
};

struct session {
	const struct join *join;
	json_t *greeting; /* what a helper is introduced with */
	int control, channel, signals, record;
	json_int_t earlier_kills;
	/* What the channel has told. */
	bool joined, exited, not_found, out_of_time;
	int status, signal;
};

/* As in snugx, a signal that the caller ignores stays ignored, and the helpers inherit the mask. */
static int catch_signals(void)
{
	static const int forwarded[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	struct sigaction action;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGALRM);
	FOR_ITEMS (number, forwarded, ARRAY_LEN(forwarded))
		if (sigaction(*number, NULL, &action) < 0 || action.sa_handler != SIG_IGN)
			sigaddset(&set, *number);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGTTOU);
	if (fd < 0 || signal(SIGCHLD, SIG_DFL) == SIG_ERR || sigprocmask(SIG_BLOCK, &set, NULL) < 0)
		die("cannot catch signals: %m");
	return fd;
}

static void call_run(struct session *s)
{
	const struct join *join = s->join;
	json_t *writable = json_object(), *path;

	if (run_is_suspended(join->variables, join->run))
		die("%s is suspended; continue it with `fg`, or end it with `snugc stop`",
		    run_label(join->run));
	s->control = run_call(
		join->variables, join->run,
		json_pack("{ss so}", "call", "exec", "command", record_words(join->command)));
	if (s->control < 0 && errno == EROFS)
		die("cannot join %s, as its record is read-only here; run this outside any sandbox",
		    run_label(join->run));
	s->greeting = receive_json(s->control);
	if (member(member(s->greeting, "plan"), "command"))
		die("the plan of %s runs only the command that was compiled into it; start another sandbox",
		    run_label(join->run));
	if (!s->greeting || !receive_fd(s->control, &s->channel))
		die("%s has ended, or is ending; `snugc ps` lists those that run",
		    run_label(join->run));
	FOR_EACH (path, member(s->greeting, "writable"))
		set_add(writable, json_string_value(path));
	json_object_set_new(s->greeting, "writable", writable);
}

/* Starts the plan's service that has this helper, if there is one. */
static struct helper start_helper(const struct session *s, const char *name)
{
	struct helper helper = { 0, -1 };
	json_t *entry = plan_service(member(s->greeting, "plan"), name);

	if (!entry)
		return helper;
	helper.pid = spawn_helper(name, s->join->command, &helper.control);
	json_object_set(s->greeting, "service", entry);
	send_json(helper.control, s->greeting);
	return helper;
}

static void stop_helper(struct helper helper)
{
	if (!helper.pid)
		return;
	shutdown(helper.control, SHUT_WR);
	kill(helper.pid, SIGCONT);
	waitpid(helper.pid, NULL, 0);
}

/* The helper finds the terminal among its own streams, so it needs the caller's stderr. */
static struct helper start_terminal(const struct session *s)
{
	AUTO_CLOSE int notices = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	struct helper terminal;

	dup2(s->join->streams[STDERR_FILENO], STDERR_FILENO);
	terminal = start_helper(s, "terminal");
	dup2(notices, STDERR_FILENO);
	return terminal;
}

static bool rules_permit(const struct session *s)
{
	struct helper rules = start_helper(s, "commands");
	json_auto_t *reply = rules.pid ? receive_json(rules.control) : json_true();

	stop_helper(rules);
	return reply;
}

static bool send_request(const struct session *s, int terminal)
{
	const int *streams = s->join->streams;
	AUTO_CLOSE int request = memfd_create("request", MFD_CLOEXEC);
	AUTO_FREE char *seconds = format("%u", s->join->seconds), *strings = NULL;
	size_t length = 0;

	if (argz_create(s->join->command, &strings, &length) != 0 ||
	    argz_insert(&strings, &length, strings, s->join->start) != 0 ||
	    argz_insert(&strings, &length, strings, seconds) != 0)
		die("out of memory");
	return write_all(request, strings, length) && lseek(request, 0, SEEK_SET) == 0 &&
	       send_fd(s->channel, request) && send_fd(s->channel, streams[0]) &&
	       send_fd(s->channel, streams[1]) && send_fd(s->channel, streams[2]) &&
	       send_fd(s->channel, terminal);
}

static unsigned int grace(const struct session *s)
{
	return (unsigned int)number(s->join->run, "grace");
}

/* The sandbox can stop the process that keeps the time, even before the command has started. */
static void limit_wait(const struct session *s)
{
	if (s->join->seconds)
		alarm(s->join->seconds + grace(s) + 1);
}

static void report_start(const struct session *s)
{
	const json_t *run = s->join->run;

	status_report(json_pack("{ss sO sO sO sO}", "event", "started", "id", member(run, "id"),
				"pid", member(s->greeting, "pid"), "signer", member(run, "signer"),
				"digest", member(run, "digest")));
}

/* Returns whether there is more to hear. */
static bool hear(struct session *s)
{
	AUTO_CLOSE int none = -1;
	int message = receive_byte(s->channel, &none);

	if (message == JOINED) {
		s->joined = true;
		report_start(s);
		limit_wait(s);
	} else if (message == EXITED) {
		s->status = receive_byte(s->channel, &none);
		s->exited = s->status >= 0;
	} else if (message > SIGNAL) {
		s->signal = message - SIGNAL;
	}
	s->not_found |= message == COMMAND_NOT_FOUND;
	s->out_of_time |= message == TIME_RAN_OUT;
	return message >= 0 && message != EXITED;
}

/* The command has its grace after a signal. Returns the one that ended the wait for it, or 0. */
static int wait_for_command(struct session *s)
{
	struct pollfd events[] = { { s->channel, POLLIN, 0 }, { s->signals, POLLIN, 0 } };
	struct signalfd_siginfo got;
	int forwarded = 0;

	limit_wait(s);
	while (TEMP_FAILURE_RETRY(poll(events, ARRAY_LEN(events), -1)) > 0) {
		if (events[0].revents && !hear(s))
			break;
		if (events[0].revents || read(s->signals, &got, sizeof(got)) != sizeof(got))
			continue;
		s->out_of_time |= got.ssi_signo == SIGALRM && !forwarded;
		if (forwarded || s->out_of_time)
			return forwarded;
		forwarded = (int)got.ssi_signo;
		send_byte(s->channel, (unsigned char)(SIGNAL + forwarded), -1);
		alarm(grace(s));
	}
	return 0;
}

/* Such as a refused host, of which the run's own stderr has been told. */
static void repeat_notices(const struct session *s)
{
	json_auto_t *events = record_read(s->record), *said = json_object();
	json_t *event;

	FOR_EACH (event, events)
		if (text(event, "notice") && !member(said, text(event, "notice"))) {
			warning("%s", text(event, "notice"));
			set_add(said, text(event, "notice"));
		}
}

static json_int_t kills_so_far(const struct session *s)
{
	return memory_kills(variable(member(s->greeting, "variables"), "cgroup"));
}

/* The kill may have ended the whole run, and its cgroup with it. */
static bool had_memory_kill(const struct session *s)
{
	json_int_t kills = kills_so_far(s);

	if (kills < 0 && s->earlier_kills >= 0)
		kills = memory_kills_at_end(s->record);
	return kills > s->earlier_kills;
}

static json_t *explain_end(struct session *s, int forwarded)
{
	bool out_of_memory;

	repeat_notices(s);
	out_of_memory = had_memory_kill(s);
	if (s->not_found)
		stop_helper(start_helper(s, "missing"));
	if (out_of_memory)
		warning("a process was killed, because the sandbox ran out of memory; raise limits.memory");
	if (s->out_of_time) {
		warning("the time limit has run out; raise --timeout to allow more");
		return exited_event(EXIT_TIME_LIMIT, s->signal, true, false);
	}
	if (s->exited)
		return exited_event(s->status, s->signal, false, out_of_memory);
	if (forwarded)
		return exited_event(128 + forwarded, forwarded, false, false);
	if (!s->joined)
		die("%s could not start the command; it is ending, or `ulimit -u` is reached",
		    run_label(s->join->run));
	warning("%s has ended, or has killed the command's parent", run_label(s->join->run));
	return exited_event(128 + SIGKILL, SIGKILL, false, out_of_memory);
}

/* Returns the event "exited". */
static json_t *run_command(struct session *s, struct helper terminal)
{
	int forwarded = 0;

	if (!rules_permit(s)) {
		stop_helper(terminal);
		return exited_event(EXIT_REFUSED, 0, false, false);
	}
	if (send_request(s, terminal.control))
		forwarded = wait_for_command(s);
	/* If the command still runs, this ends its process group. */
	close(s->channel);
	stop_helper(terminal);
	streams_conclude(s->join->streams);
	return explain_end(s, forwarded);
}

int join_run(const struct join *join)
{
	struct session s = { join,
			     .record = record_of_run(join->variables, text(join->run, "id")) };
	struct helper terminal = { 0, -1 };
	json_t *end;

	lseek(s.record, 0, SEEK_END);
	call_run(&s);
	s.earlier_kills = kills_so_far(&s);
	s.signals = catch_signals();
	if (join->has_terminal)
		terminal = start_terminal(&s);
	end = run_command(&s, terminal);
	send_json(s.control, end);
	status_report(json_incref(end));
	return (int)number(end, "status");
}
