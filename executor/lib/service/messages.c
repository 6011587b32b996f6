#include <fcntl.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/service/messages.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/util.h"

#define PIPE_BYTES (64 << 10)

static int ends[2];

void messages_open(void)
{
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
}

void messages_divert(void)
{
	if (dup2(ends[1], STDERR_FILENO) < 0)
		die("cannot take stderr from a helper's process: %m; run `snugc doctor`");
	close_fd(&ends[0]);
	close_fd(&ends[1]);
}

/* Returns whether there were any. */
static bool print_some(void)
{
	static char bytes[PIPE_BYTES];
	AUTO_BUFFER struct buffer shown = { 0 };
	ssize_t length = read(ends[0], bytes, sizeof(bytes));
	/* The terminal may be in raw mode. */
	const char *newline = length > 0 && isatty(STDERR_FILENO) ? "\r\n" : "\n";

	for (ssize_t i = 0; i < length; i++)
		if (bytes[i] == '\n')
			buffer_add_text(&shown, newline);
		else
			buffer_add(&shown, bytes[i] >= ' ' && bytes[i] <= '~' ? &bytes[i] : "?", 1);
	write_all(STDERR_FILENO, shown.data, shown.length);
	return length > 0;
}

static void print_in_turn(void *unused)
{
	(void)unused;
	if (print_some())
		loop_wake(ends[0], 0);
}

void messages_watch(void)
{
	loop_watch(ends[0], print_in_turn, NULL);
}

void messages_flush(void)
{
	print_some();
}
