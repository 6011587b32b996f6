/*
 * This process becomes the server, which so has the command's signals, output and exit status. It
 * leaves two others beside it, which end with the sandbox: one filters the server's input, and one
 * watches the editor in the server's place.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/helpers/lsp/lsp.h"
#include "executor/lib/host/lsp.h"
#include "executor/lib/util/util.h"

#define SECONDS_TO_ANSWER 8 /* once its input has ended, while its output is still read */
#define SECONDS_TO_EXIT 2
#define SECONDS_AFTER_TERM 1

/* vscode-languageserver and Roslyn take the first, and OmniSharp the others. */
static const char *const process_options[] = { "--clientProcessId", "--hostPID", "-hpid" };

static bool is_number(const char *word)
{
	return word && *word && !word[strspn(word, "0123456789")];
}

/* How many of `words`, from the first on, name the editor's process. */
static size_t words_naming_editor(char **words)
{
	for (size_t i = 0; i < ARRAY_LEN(process_options); i++) {
		size_t length = strlen(process_options[i]);

		if (strncasecmp(words[0], process_options[i], length) != 0)
			continue;
		if (words[0][length] == '=' && is_number(words[0] + length + 1))
			return 1;
		if (!words[0][length] && is_number(words[1]))
			return 2;
	}
	return 0;
}

static void drop_process_options(char **arguments)
{
	char **kept = arguments;

	while (*arguments) {
		size_t count = words_naming_editor(arguments);

		if (count > 0)
			arguments += count;
		else
			*kept++ = *arguments++;
	}
	*kept = NULL;
}

/* The editor's end may have been made non-blocking. */
static size_t read_editor(void *bytes, size_t size)
{
	ssize_t count;

	while ((count = read(STDIN_FILENO, bytes, size)) < 0 && (errno == EAGAIN || errno == EINTR))
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
	return count < 0 ? 0 : (size_t)count;
}

_Noreturn static void filter_input(int to_server)
{
	static uint8_t bytes[LSP_MAX_FEED];
	struct frames frames = { 0 };
	size_t count;

	do {
		count = read_editor(bytes, sizeof(bytes));
		if (count == 0)
			frames_finish(&frames);
		else if (!frames_feed(&frames, bytes, count))
			die("out of memory");
		if (!write_all(to_server, frames.out.data, frames.out.length))
			break;
		buffer_clear(&frames.out);
	} while (count > 0);
	_exit(0);
}

/* poll always reports a closed end, even while input is waiting for a server that reads none. */
_Noreturn static void watch_editor(pid_t server)
{
	struct pollfd ends[] = { { STDOUT_FILENO, 0, 0 }, { STDIN_FILENO, POLLRDHUP, 0 } };

	if (TEMP_FAILURE_RETRY(poll(ends, ARRAY_LEN(ends), -1)) < 0)
		die("cannot watch the editor: %m");
	poll(ends, 1, SECONDS_TO_ANSWER * 1000);
	sleep(SECONDS_TO_EXIT);
	kill(server, SIGTERM);
	sleep(SECONDS_AFTER_TERM);
	kill(server, SIGKILL);
	_exit(0);
}

/*
 * Returns true in a new process. That is a child of init, so that the server's wait() never meets
 * it, and it takes none of the signals that go to the command's process group.
 */
static bool fork_aside(void)
{
	sigset_t all, before;
	int status;
	pid_t pid;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	pid = fork();
	if (pid == 0) {
		pid = fork();
		if (pid != 0)
			_exit(pid < 0);
		return true;
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || status != 0)
		die("cannot start the filter of --lsp; check `ulimit -u`");
	sigprocmask(SIG_SETMASK, &before, NULL);
	return false;
}

_Noreturn static void become_server(char **server)
{
	execvp(server[0], server);
	if (errno != ENOENT && errno != ENOTDIR) {
		warning("%s: cannot be executed: %m", server[0]);
		_exit(EXIT_NOT_EXECUTABLE);
	}
	warning("%s: not found in the sandbox; `snugc why --command %s` says what to grant",
		server[0], server[0]);
	_exit(EXIT_NOT_FOUND);
}

int main(int argc, char **argv)
{
	char **server = command_without_filter(argv);
	pid_t self = getpid();
	int ends[2];

	program_name = "snug";
	if (argc < 1 || server == argv)
		die("this program is for `snug --lsp -- SERVER` to start");
	close((int)strtol(filter_descriptor(argv), NULL, 10));
	drop_process_options(server + 1);
	if (fork_aside())
		watch_editor(self);
	if (pipe2(ends, O_CLOEXEC) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	if (fork_aside()) {
		close(ends[0]);
		filter_input(ends[1]);
	}
	if (dup2(ends[0], STDIN_FILENO) < 0)
		die("cannot give the server its input: %m");
	become_server(server);
}
