/* The user's terminal: finding it, and changing and restoring its modes. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/terminal/terminal.h"
#include "executor/lib/service/screen.h"

#define OPEN_FLAGS (O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)
#define GRACE_MS 100

/* Making the caller's own descriptor non-blocking would do the same to the shell's. */
static int open_anew(int fd)
{
	AUTO_FREE char *self = format("/proc/self/fd/%d", fd);
	bool controlling = fd < 0 || tcgetsid(fd) == getsid(0);
	int anew = open(controlling ? "/dev/tty" : self, OPEN_FLAGS);

	return anew >= 0 ? anew : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static bool is_piped(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void terminal_find(struct terminal *t)
{
	int input = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
	int output = isatty(STDOUT_FILENO)   ? STDOUT_FILENO
		     : isatty(STDERR_FILENO) ? STDERR_FILENO
					     : input;

	t->is_input = input >= 0;
	t->shares_screen = is_piped(STDOUT_FILENO) || is_piped(STDERR_FILENO);
	t->keyboard = open_anew(t->is_input ? input : output);
	t->screen = open_anew(output);
	if (t->keyboard < 0 || t->screen < 0)
		die("cannot open the terminal to relay it; put it on stdin, stdout or stderr");
	/* Left open here, a pipe would not tell its other end that the command has closed it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
}

/* A terminal that does not control this process has no foreground to ask for. */
bool terminal_in_foreground(const struct terminal *t)
{
	pid_t group = tcgetpgrp(t->keyboard);

	return group < 0 ? errno == ENOTTY : group == getpgrp();
}

void terminal_copy_size(const struct terminal *t)
{
	struct winsize size;

	if (ioctl(t->screen, TIOCGWINSZ, &size) == 0)
		ioctl(t->pty, TIOCSWINSZ, &size);
}

static bool has_modes(int fd, const struct termios *modes)
{
	struct termios now;

	return tcgetattr(fd, &now) == 0 && now.c_iflag == modes->c_iflag &&
	       now.c_oflag == modes->c_oflag && now.c_lflag == modes->c_lflag;
}

void terminal_copy_modes(struct terminal *t)
{
	if (tcgetattr(t->keyboard, &t->first) == 0)
		tcsetattr(t->pty, TCSANOW, &t->first);
	terminal_copy_size(t);
}

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

/* A typed end of file exists only in canonical mode, so whole lines are fetched before that ends.
 */
static void take_typed_lines(struct terminal *t)
{
	struct keys *keys = &t->keys;

	while (t->users.c_lflag & ICANON && keys->end + 1 < sizeof(keys->bytes) &&
	       is_readable(t->keyboard)) {
		ssize_t got = read(t->keyboard, keys->bytes + keys->end,
				   sizeof(keys->bytes) - keys->end - 1);

		if (got < 0)
			return;
		keys->end += (size_t)got;
		if (got == 0 || keys->bytes[keys->end - 1] != '\n')
			keys->bytes[keys->end++] = (char)t->users.c_cc[VEOF];
	}
}

void terminal_hold(struct terminal *t)
{
	if (tcgetattr(t->keyboard, &t->users) < 0)
		return;
	/* A run that began in the background has copied the modes of the shell's line editor. */
	if (!t->given && has_modes(t->pty, &t->first))
		terminal_copy_modes(t);
	terminal_copy_size(t);
	take_typed_lines(t);
	t->raw = t->users;
	cfmakeraw(&t->raw);
	t->raw.c_cflag = t->users.c_cflag;
	if (t->shares_screen)
		t->raw.c_oflag = t->users.c_oflag;
	t->held = tcsetattr(t->keyboard, TCSANOW, &t->raw) == 0;
}

bool terminal_is_raw(const struct terminal *t)
{
	return t->held && has_modes(t->keyboard, &t->raw);
}

void terminal_mark_plain_lines(struct terminal *t)
{
	struct termios inside;
	bool is_plain = t->held && !t->escapes.on_alternate_screen &&
			tcgetattr(t->pty, &inside) == 0 && inside.c_lflag & ICANON;

	if (is_plain == !!(t->raw.c_lflag & SHOWS_PLAIN_LINES) || !terminal_is_raw(t))
		return;
	t->raw.c_lflag ^= SHOWS_PLAIN_LINES;
	if (tcsetattr(t->keyboard, TCSANOW, &t->raw) < 0)
		t->raw.c_lflag ^= SHOWS_PLAIN_LINES;
}

/* Modes that are no longer ours were set by the shell or another program, and stand. */
void terminal_release(struct terminal *t)
{
	if (terminal_is_raw(t))
		tcsetattr(t->keyboard, TCSANOW, &t->users);
	t->held = false;
}

bool terminal_has_unread_line(const struct terminal *t)
{
	struct termios now;

	if (!terminal_in_foreground(t) || !is_readable(t->keyboard))
		return false;
	poll(NULL, 0, GRACE_MS);
	return tcgetattr(t->keyboard, &now) == 0 && now.c_lflag & ICANON &&
	       is_readable(t->keyboard);
}
