#include <poll.h>
#include <signal.h>

#include "executor/lib/net/drain.h"
#include "executor/lib/net/stream.h"
#include "executor/lib/util/util.h"

enum { STEP_MS = 100, SETTLING_MS = 1000 };

static volatile sig_atomic_t signalled;

static void note_signal(int number)
{
	signalled = number;
}

/* snugx starts a helper with these blocked. Ignoring one discards it if it is pending. */
void drain_catch_signals(void)
{
	static const int endings[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_LEN(endings); i++)
		if (signal(endings[i], SIG_IGN) != SIG_IGN) {
			signal(endings[i], note_signal);
			sigaddset(&caught, endings[i]);
		}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

bool drain_is_interrupted(int control)
{
	return signalled || poll(&(struct pollfd){ .fd = control }, 1, 0) > 0;
}

static void report_loss(const char *why)
{
	warning("some of what the command sent was not delivered: %s; have the command wait for "
		"an answer before it exits",
		why);
}

bool drain_gives_up(long long start, long long last_progress, int control)
{
	if (drain_is_interrupted(control))
		report_loss("snug was told to stop");
	else if (loop_now() > start + DRAIN_LONGEST_MS)
		report_loss("it was still on its way 30 seconds after the command had ended");
	else if (loop_now() > last_progress + DRAIN_PATIENCE_MS)
		report_loss("the receiver took nothing for 5 seconds after the command had ended");
	else
		return false;
	return true;
}

static bool has_backlog(const struct stream *stream)
{
	if (stream->in_sandbox)
		return !stream->ended || stream->in.length > 0;
	return stream->out.length > 0;
}

static bool any_has_backlog(void)
{
	for (const struct stream *each = NULL; (each = stream_next(each));)
		if (has_backlog(each))
			return true;
	return false;
}

/* The kernel reports room only once a third of its buffer is free, which can take too long. */
static void retry_sending(void)
{
	for (const struct stream *each = NULL; (each = stream_next(each));)
		if (each->out.length > 0)
			loop_wake(each->fd, 0);
}

/* False if it gave up. A connection that is not yet accepted shows only as an event. */
static bool serve_backlog(int control)
{
	long long start = loop_now(), last_progress = start;
	unsigned long long sent = stream_totals.sent;

	while (loop_turn(0) && loop_now() < start + SETTLING_MS)
		continue;
	while (any_has_backlog()) {
		if (drain_gives_up(start, last_progress, control))
			return false;
		if (!loop_turn(loop_now() + STEP_MS))
			retry_sending();
		if (stream_totals.sent != sent)
			last_progress = loop_now();
		sent = stream_totals.sent;
	}
	return true;
}

static void reset_unfinished(void)
{
	for (struct stream *each = NULL; (each = stream_next(each));)
		if (!each->finished)
			stream_reset_on_close(each);
}

void drain_streams(int control)
{
	size_t cut_off = stream_totals.cut_off;

	drain_catch_signals();
	if (!serve_backlog(control))
		reset_unfinished();
	else if (stream_totals.cut_off != cut_off)
		report_loss("the receiver closed the connection first");
}
