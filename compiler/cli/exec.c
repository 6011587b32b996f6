/* snugc exec [RUN] -- COMMAND: one more command in a running sandbox. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/profile/keys.h"
#include "compiler/runs/choose.h"
#include "compiler/runs/join.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define LONGEST_SECONDS (INT32_MAX / 2)

static unsigned int seconds_in(const char *word)
{
	AUTO_FREE char *with_unit =
		format("%s%s", word, word[strspn(word, "0123456789")] ? "" : "s");
	int64_t seconds = duration_seconds(with_unit);

	if (seconds < 1 || seconds > LONGEST_SECONDS)
		usage_error(
			"--timeout takes a whole number of seconds, or one with s, m, h or d; not \"%s\"",
			word);
	return (unsigned int)seconds;
}

static int descriptor_in(const char *word)
{
	char *end;
	long fd = strtol(word, &end, 10);

	if (*end || end == word || fd < 0 || fd > INT_MAX || fcntl((int)fd, F_GETFD) < 0)
		usage_error("%s is not an open descriptor; open it first", word);
	return (int)fd;
}

/* Left closed, a stream's number would go to the next file. No other descriptor reaches a helper.
 */
static void settle_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			die("cannot open /dev/null: %m");
	if (close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
		die("cannot close the caller's descriptors: %m");
}

/* As on the host, a command starts where the user stands, if that is in the project. */
static const char *usual_start(const json_t *run)
{
	const char *here = getcwd(NULL, 0);

	return here && path_within(here, text(run, "target")) ? here : ".";
}

int verb_exec(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cwd", required_argument, NULL, 'd' },
		{ "timeout", required_argument, NULL, 't' },
		{ "status-fd", required_argument, NULL, 's' },
		{ 0 },
	};
	struct command_line line = { .argc = argc, .argv = argv };
	struct join join = { 0 };
	int status_fd = -1;

	for (int option; (option = next_option(&line, "", options)) != -1;)
		if (option == 'd')
			join.start = optarg;
		else if (option == 't')
			join.seconds = seconds_in(optarg);
		else
			status_fd = descriptor_in(optarg);
	if (line.operand_count > 1)
		usage_error("exec takes one run, and a command goes after \"--\"");
	failure_status = EXIT_REFUSED;
	settle_descriptors();
	streams_prepare(join.streams);
	join.has_terminal = has_terminal();
	notices_divert(status_fd);
	join.command = line.command ? line.command : argv + argc;
	join.variables = variables_for_target(".");
	join.run = run_choose(join.variables, line.operands[0]);
	join.start = join.start ? join.start : usual_start(join.run);
	return join_run(&join);
}
