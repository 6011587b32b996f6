/* How the monitor's children speak to it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/service/confine.h"

/* In the terminal's job it could be left stopped, and snugx continues the monitor alone. */
void child_confine(unsigned int needs)
{
	if (setsid() < 0)
		die("cannot leave the terminal's job: %m; run `snugc doctor`");
	confine(needs);
}

/* Whoever ended the monitor has said why. */
static void exit_unless_monitor_is_there(bool succeeded)
{
	if (!succeeded && (errno == EPIPE || errno == ECONNRESET))
		_exit(EXIT_REFUSED);
	if (!succeeded)
		die("cannot speak to its monitor: %m; the sandbox is offline, so start it again");
}

void monitor_tell_text(enum call call, const struct host *host, const char *text)
{
	struct packet packet;

	packet_fill(&packet, (int32_t)call, host, text);
	exit_unless_monitor_is_there(packet_send(CHILD_CALLS_FD, &packet, NULL, 0));
}

void monitor_tell(enum call call, const struct host *host)
{
	monitor_tell_text(call, host, "");
}

int monitor_number(enum call call, const struct host *host)
{
	struct packet answer;

	monitor_tell(call, host);
	exit_unless_monitor_is_there(packet_receive(CHILD_CALLS_FD, &answer, NULL, 0));
	return answer.code;
}

int monitor_descriptor(enum call call, const struct host *host)
{
	struct packet answer;
	int fd;

	monitor_tell(call, host);
	exit_unless_monitor_is_there(packet_receive(CHILD_CALLS_FD, &answer, &fd, 1));
	/* A descriptor that does not fit is dropped. */
	errno = answer.code ? answer.code : EMFILE;
	return fd;
}

__attribute__((format(printf, 4, 0))) static char *
report(enum call call, const char *verb, const struct host *host, const char *fmt, va_list args)
{
	char reason[1024];
	char *words;

	vsnprintf(reason, sizeof(reason), fmt, args);
	words = format("%s %s: %s", verb, host_text(host).text, reason);
	monitor_tell_text(call, host, words);
	return words;
}

char *report_failure(const char *verb, const struct host *host, const char *fmt, ...)
{
	char *words;
	va_list args;

	va_start(args, fmt);
	words = report(CALL_FAILED, verb, host, fmt, args);
	va_end(args);
	return words;
}

char *report_refusal(const char *verb, const struct host *host, const char *fmt, ...)
{
	char *words;
	va_list args;

	va_start(args, fmt);
	words = report(CALL_REFUSED, verb, host, fmt, args);
	va_end(args);
	return words;
}
