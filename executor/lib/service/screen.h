/*
 * Whether a helper may print a line now. A full-screen program, inside the sandbox or beside it,
 * takes the user's terminal out of canonical mode. So does the helper `terminal`, whatever the
 * command is, and it adds this flag while the command shows plain lines. The flag has no other
 * effect outside canonical mode.
 */
#ifndef SNUG_SCREEN_H
#define SNUG_SCREEN_H

#include <stdbool.h>
#include <termios.h>

#define SHOWS_PLAIN_LINES ECHONL

static inline bool screen_is_taken(int fd)
{
	struct termios modes;

	return tcgetattr(fd, &modes) == 0 && !(modes.c_lflag & (ICANON | SHOWS_PLAIN_LINES));
}

#endif
