/* Runs the program that prints a secret. It is the host's, and unconfined. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/json.h"

#define PIECE_BYTES 4096

enum { OUTPUT, ERRORS, EXIT, WATCHED };
enum ending { EXITED, TOO_SLOW, TOO_LONG };

/* The command starts in /, so a relative argument may name a file too. */
static char *writable_path_in(const char *argument)
{
	AUTO_FREE char *from_root = format("/%s", argument);
	char *path = host_text_writable_path(argument);

	if (!path && *argument && access(from_root, F_OK) == 0)
		path = host_text_writable_path(from_root);
	return path;
}

char *command_objection(const char *const argv[])
{
	for (size_t i = 1; argv[i]; i++) {
		AUTO_FREE char *path = writable_path_in(argv[i]);

		if (path)
			return format(
				"its from_command names %s, and %s; keep it where no sandbox writes",
				path, path_refusal());
	}
	return NULL;
}

/* Returns whether there was any. Errors past the first piece are read, and not kept. */
static bool take_piece(struct pollfd *pipe, struct buffer *into)
{
	char piece[PIECE_BYTES];
	ssize_t length = read(pipe->fd, piece, sizeof(piece));

	if (length > 0)
		buffer_add(into, piece, (size_t)length);
	else if (length == 0 || errno != EAGAIN)
		close_fd(&pipe->fd);
	return length > 0;
}

/* It waits for the program and not for the pipes: an agent that it has started may hold those. */
static enum ending collect(struct pollfd watched[WATCHED], struct buffer printed[2],
			   unsigned int seconds)
{
	long long deadline = loop_now() + 1000LL * seconds;

	for (long long left; (left = deadline - loop_now()) > 0;) {
		if (poll(watched, WATCHED, (int)left) < 0 && errno != EINTR)
			die("cannot wait for a secret's command: %m");
		take_piece(&watched[ERRORS], &printed[ERRORS]);
		while (!printed[OUTPUT].overflowed &&
		       take_piece(&watched[OUTPUT], &printed[OUTPUT]))
			continue;
		if (printed[OUTPUT].overflowed)
			return TOO_LONG;
		if (watched[EXIT].revents)
			return EXITED;
	}
	return TOO_SLOW;
}

/* It has no process group of its own, in which it could not ask the terminal for a passphrase. */
static void kill_with_descendants(pid_t pid) /* NOLINT(misc-no-recursion) */
{
	AUTO_FREE char *path = format("/proc/%d/task/%d/children", pid, pid);
	AUTO_CLOSE int file = -1;
	AUTO_FREE char *children = NULL;
	size_t length;
	long child;

	kill(pid, SIGSTOP);
	file = open(path, O_RDONLY | O_CLOEXEC);
	children = read_all(file, MAX_SOURCE_BYTES, &length);
	for (char *rest = children; rest && (child = strtol(rest, &rest, 10)) > 0;)
		kill_with_descendants((pid_t)child);
	kill(pid, SIGKILL);
}

/* Returns -1 if there is no such program. */
static pid_t start(const char *const argv[], struct pollfd watched[WATCHED])
{
	int output[2], errors[2];
	pid_t pid;

	if (pipe2(output, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0 ||
	    fcntl(output[0], F_SETFL, O_NONBLOCK) < 0 || fcntl(errors[0], F_SETFL, O_NONBLOCK) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	pid = host_program_start(argv, (const int[]){ -1, output[1], errors[1] });
	close(output[1]);
	close(errors[1]);
	watched[OUTPUT] = (struct pollfd){ .fd = output[0], .events = POLLIN };
	watched[ERRORS] = (struct pollfd){ .fd = errors[0], .events = POLLIN };
	watched[EXIT] = (struct pollfd){ .fd = -1, .events = POLLIN };
	if (pid > 0 && (watched[EXIT].fd = (int)syscall(SYS_pidfd_open, pid, 0)) < 0)
		die("cannot wait for %s: %m; check `ulimit -n`", argv[0]);
	return pid;
}

static char *explain_absence(const char *program)
{
	char *refusal = host_program_refusal(program);

	if (refusal)
		return refusal;
	return format("there is no %s on the host's PATH, outside what the sandbox can write; "
		      "install it",
		      program);
}

static char *explain_failure(const char *const argv[], int status, const char *errors,
			     const char *cure)
{
	AUTO_FREE char *refusal = host_arguments_refusal(argv + 1);
	json_auto_t *withheld = host_variables_withheld();
	AUTO_BUFFER struct buffer words = { 0 };
	size_t length = strcspn(errors, "\r\n");
	json_t *name;

	buffer_format(&words, "%s failed with status %d" BEFORE_QUOTE "%.*s); %s", argv[0], status,
		      length < 200 ? (int)length : 200, errors, cure);
	if (refusal)
		buffer_format(&words, ". %s", refusal);
	if (json_array_size(withheld) > 0)
		buffer_add_text(&words, ". It ran without these variables, which lead to what a "
					"sandbox can write:");
	FOR_EACH (name, withheld)
		buffer_format(&words, " %s", json_string_value(name));
	return format("%s", buffer_text(&words));
}

struct fetched command_fetch(const char *const argv[], unsigned int seconds, const char *cure)
{
	struct buffer printed[] = { { .limit = MAX_SOURCE_BYTES }, { .limit = PIECE_BYTES } };
	struct pollfd watched[WATCHED];
	struct fetched fetched = { 0 };
	pid_t pid = start(argv, watched);
	enum ending ending = pid > 0 ? collect(watched, printed, seconds) : EXITED;
	int status;

	if (ending != EXITED)
		kill_with_descendants(pid);
	status = pid > 0 ? host_program_wait(pid) : EXIT_NOT_FOUND;
	if (pid < 0)
		fetched.absence = explain_absence(argv[0]);
	else if (ending == TOO_SLOW)
		fetched.absence = format("%s did not end within %u s; %s", argv[0], seconds, cure);
	else if (ending == TOO_LONG)
		fetched.absence =
			format("%s printed over 1 MiB; have it print the token alone", argv[0]);
	else if (status != 0)
		fetched.absence =
			explain_failure(argv, status, buffer_text(&printed[ERRORS]), cure);
	else if (strlen(buffer_text(&printed[OUTPUT])) != printed[OUTPUT].length)
		fetched.absence = format("%s printed a NUL byte; %s", argv[0], cure);
	else
		fetched.text = format("%s", buffer_text(&printed[OUTPUT]));
	for (size_t i = 0; i < WATCHED; i++)
		close_fd(&watched[i].fd);
	buffer_clear(&printed[OUTPUT]);
	buffer_clear(&printed[ERRORS]);
	return fetched;
}
