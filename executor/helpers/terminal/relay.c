/* Moves bytes between the terminal and the pty. It reads no meaning into the sandbox's. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"

static bool flush(struct passage *passage, int fd)
{
	ssize_t put = 0;

	if (passage->end)
		put = write(fd, passage->bytes + passage->start, passage->end - passage->start);
	if (put > 0)
		passage->start += (size_t)put;
	if (passage->start == passage->end)
		passage->start = passage->end = 0;
	return put >= 0 || errno == EAGAIN || errno == EINTR;
}

bool pass_keys(struct terminal *t, bool readable)
{
	struct passage *keys = &t->keys;
	ssize_t got;

	if (readable && !keys->end) {
		got = read(t->keyboard, keys->bytes, sizeof(keys->bytes));
		if (got == 0)
			return false;
		if (got > 0) {
			keys->end = (size_t)got;
			t->typed_stop = keys->bytes[got - 1] == (char)t->users.c_cc[VSUSP];
		} else if (errno == EIO) { /* the shell has taken the terminal back */
			terminal_release(t);
		}
	}
	if (!flush(keys, t->pty))
		keys->start = keys->end = 0;
	return true;
}

/* The pty has put a return before each newline, and a terminal that is not raw would add one. */
static void drop_added_returns(struct terminal *t)
{
	struct passage *output = &t->output;
	struct termios now;
	size_t kept = 0;

	if (tcgetattr(t->screen, &now) < 0 || !(now.c_oflag & OPOST) || !(now.c_oflag & ONLCR))
		return;
	for (size_t i = 0; i < output->end; i++)
		if (output->bytes[i] != '\r' || i + 1 == output->end ||
		    output->bytes[i + 1] != '\n')
			output->bytes[kept++] = output->bytes[i];
	output->end = kept;
}

static ssize_t fetch_output(struct terminal *t)
{
	ssize_t got = read(t->pty, t->output.bytes, sizeof(t->output.bytes));

	t->output.end = got > 0 ? (size_t)got : 0;
	if (got > 0 && (!t->held || t->shares_screen))
		drop_added_returns(t);
	return got;
}

bool pass_output(struct terminal *t)
{
	if (!t->output.end && fetch_output(t) < 0 && errno != EAGAIN)
		return false;
	return flush(&t->output, t->screen);
}

void drain_output(struct terminal *t)
{
	while ((t->output.end || fetch_output(t) > 0) && flush(&t->output, t->screen))
		if (t->output.end)
			poll(&(struct pollfd){ .fd = t->screen, .events = POLLOUT }, 1, -1);
}
