/* Moves bytes between the terminal and the pty. The sandbox's go through the filter. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"

/* A terminal that is silent for this long is taken to be one that does not answer. */
#define SILENCE_MS 2000
#define LONGEST_WAIT_S 10

/* Advances *sent, and is false once fd takes nothing any more. */
static bool write_some(int fd, const void *bytes, size_t length, size_t *sent)
{
	ssize_t put = *sent < length ? write(fd, (const char *)bytes + *sent, length - *sent) : 0;

	if (put > 0)
		*sent += (size_t)put;
	return put >= 0 || errno == EAGAIN || errno == EINTR;
}

static void count_answers(struct terminal *t)
{
	for (size_t i = 0; i < t->keys.end && t->escapes.status_requests > 0; i++) {
		if (t->keys.bytes[i] != STATUS_ANSWER[t->answer_seen])
			t->answer_seen = 0;
		if (t->keys.bytes[i] == STATUS_ANSWER[t->answer_seen])
			t->answer_seen++;
		if (t->answer_seen == strlen(STATUS_ANSWER)) {
			t->answer_seen = 0;
			t->escapes.status_requests--;
		}
	}
}

/* Replaces t->keys with at most `most` bytes. False if the terminal is gone. */
static bool fetch_keys(struct terminal *t, size_t most)
{
	struct keys *keys = &t->keys;
	ssize_t got = read(t->keyboard, keys->bytes, most);

	keys->start = 0;
	keys->end = got > 0 ? (size_t)got : 0;
	if (got > 0) {
		t->typed_stop = keys->bytes[got - 1] == (char)t->users.c_cc[VSUSP];
		count_answers(t);
	} else if (got < 0 && errno == EIO) { /* the shell has taken the terminal back */
		terminal_release(t);
	}
	return got != 0;
}

bool pass_keys(struct terminal *t, bool readable)
{
	struct keys *keys = &t->keys;

	if (readable && !keys->end && !fetch_keys(t, sizeof(keys->bytes)))
		return false;
	if (!write_some(t->pty, keys->bytes, keys->end, &keys->start) || keys->start == keys->end)
		keys->start = keys->end = 0;
	return true;
}

/* The pty has put a return before each newline, and a terminal that is not raw would add one. */
static size_t drop_added_returns(const struct terminal *t, uint8_t *bytes, size_t length)
{
	struct termios now;
	size_t kept = 0;

	if (tcgetattr(t->screen, &now) < 0 || !(now.c_oflag & OPOST) || !(now.c_oflag & ONLCR))
		return length;
	for (size_t i = 0; i < length; i++)
		if (bytes[i] != '\r' || i + 1 == length || bytes[i + 1] != '\n')
			bytes[kept++] = bytes[i];
	return kept;
}

/* The answer goes to whoever reads the terminal, so a question passes only while it is held. */
static void hold_for_answers(struct terminal *t)
{
	if (t->escapes.asked && !t->held) {
		t->wanted = true;
		job_claim_terminal(t);
	}
}

static ssize_t fetch_output(struct terminal *t)
{
	uint8_t bytes[CHUNK_BYTES];
	ssize_t got = read(t->pty, bytes, sizeof(bytes));
	size_t length = (size_t)got;

	if (got <= 0)
		return got;
	if (!t->held || t->shares_screen)
		length = drop_added_returns(t, bytes, length);
	t->escapes.may_ask = terminal_in_foreground(t);
	escapes_feed(&t->escapes, bytes, length);
	hold_for_answers(t);
	return got;
}

bool output_waits(const struct terminal *t)
{
	return t->escapes.out.length > 0;
}

static bool flush_output(struct terminal *t)
{
	struct buffer *out = &t->escapes.out;
	bool open = write_some(t->screen, out->data, out->length, &t->output_sent);

	if (t->output_sent == out->length) {
		buffer_clear(out);
		t->output_sent = 0;
	}
	return open;
}

bool pass_output(struct terminal *t)
{
	if (!output_waits(t) && fetch_output(t) < 0 && errno != EAGAIN)
		return false;
	return flush_output(t);
}

/* A terminal may take no more output until its answers have been read. */
static bool flush_all_output(struct terminal *t)
{
	while (flush_output(t)) {
		struct pollfd events[] = { { t->screen, POLLOUT, 0 },
					   { t->held && t->escapes.asked ? t->keyboard : -1, POLLIN,
					     0 } };

		if (!output_waits(t))
			return true;
		poll(events, ARRAY_LEN(events), -1);
		if (events[1].revents && !fetch_keys(t, sizeof(t->keys.bytes)))
			break;
	}
	return false;
}

static time_t seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

/* One byte at a time, so that what is typed after the last answer stays for the shell. */
static void read_answers(struct terminal *t)
{
	struct pollfd keyboard = { .fd = t->keyboard, .events = POLLIN };
	time_t deadline = seconds_now() + LONGEST_WAIT_S;

	while (t->held && t->escapes.status_requests > 0 && seconds_now() < deadline)
		if (poll(&keyboard, 1, SILENCE_MS) <= 0 || !fetch_keys(t, 1))
			break;
}

void discard_late_answers(struct terminal *t)
{
	bool typed_stop = t->typed_stop;

	if (t->escapes.asked && t->held && terminal_in_foreground(t)) {
		buffer_add_text(&t->escapes.out, STATUS_REQUEST);
		t->escapes.status_requests++;
		if (flush_all_output(t))
			read_answers(t);
		t->keys.start = t->keys.end = 0;
	}
	t->escapes.asked = false;
	t->escapes.status_requests = 0;
	t->typed_stop = typed_stop;
}

void drain_output(struct terminal *t)
{
	/* More than a pty holds. What a joined command has left running may write for ever. */
	size_t rounds = 256;

	do {
		if (!flush_all_output(t))
			return;
	} while (rounds-- > 0 && fetch_output(t) > 0);
	t->escapes.may_ask = terminal_in_foreground(t);
	escapes_finish(&t->escapes);
	hold_for_answers(t);
	if (flush_all_output(t))
		discard_late_answers(t);
}
