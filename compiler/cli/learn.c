/*
 * snugc learn: runs a command under strace, and suggests a profile for what it missed. strace runs
 * inside the sandbox too, so nothing on the host looks into the command's memory.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/lower/compile.h"
#include "compiler/report/learn/learn.h"
#include "compiler/report/why/why.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/hostprog.h"

#define TRACE_FD 9 /* one digit, for the sake of sh */
#define MAX_MISSES 200000
#define MAX_LINE (16 * PATH_MAX)

/* The shell is there to search PATH where strace sees it, and to keep the trace from the command.
 */
static const char *const tracer[] = {
	"strace",
	"--follow-forks",
	"--seccomp-bpf",
	"--failed-only",
	"--strings-in-hex=all",
	"--decode-fds=path",
	"--quiet=all",
	"--signal=none",
	"--trace=%file,connect",
	"--output=/dev/fd/9",
	"--",
	"/bin/sh",
	"-c",
	"exec \"$@\" 9>&-",
	"learn",
};

static void require_tracer(struct report *report)
{
	struct answer strace = why_command(report, "strace");
	const json_t *rules = report_service(report, "commands", NULL);
	json_t *rule;
	size_t i;

	if (rules)
		die("the rules on commands would judge strace, and not your command; leave out %s while you learn",
		    report_join(report, json_object_get(rules, "from"), " and "));
	if (!strace.granted && !strace.lines)
		die("learn needs strace, which is not installed; install the package of that name");
	if (!strace.granted) {
		warning("learn needs strace inside the sandbox; add to a profile: %s",
			strace.lines);
		offer_grant(grant_site_of(report->plan, report->variables), strace.lines);
		finish(EXIT_POLICY);
	}
	json_array_foreach (json_object_get(report->plan, "syscalls"), i, rule)
		if (array_has(json_object_get(rule, "deny"), "ptrace"))
			die("learn needs ptrace, which %s denies; leave that out while you learn",
			    report_join(report, json_object_get(rule, "from"), " and "));
}

/* The profile goes to stdout, so the command's own output goes to stderr. */
_Noreturn static void run_traced(json_t *plan, const char *start, char **command, int trace)
{
	size_t count = 0;
	char **argv;

	while (command[count])
		count++;
	argv = allocate(ARRAY_LEN(tracer) + count + 1, sizeof(*argv));
	memcpy(mempcpy(argv, tracer, sizeof(tracer)), command, count * sizeof(*argv));
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || dup2(trace, TRACE_FD) < 0 ||
	    fcntl(TRACE_FD, F_SETFD, 0) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		die("cannot prepare the traced run: %m");
	plan_run_for("learn", plan, start, argv);
}

/* Takes the descriptor. Returns NULL if strace never started. */
static json_t *read_misses(int fd)
{
	static char line[MAX_LINE];
	static struct miss miss;
	FILE *trace = fdopen(fd, "r");
	json_t *misses = NULL;

	if (!trace)
		die("cannot read the trace: %m");
	while (fgets(line, sizeof(line), trace)) {
		misses = misses ? misses : json_object();
		if (json_object_size(misses) < MAX_MISSES && trace_read_line(line, &miss))
			misses_add(misses, &miss);
	}
	fclose(trace);
	if (json_object_size(misses) == MAX_MISSES)
		warning("the command missed more paths than the limit, 200,000; the rest are left out");
	return misses;
}

static json_t *trace(json_t *plan, const char *start, char **command, int *status)
{
	json_t *misses;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0 || (pid = fork()) < 0)
		die("cannot start the traced run: %m");
	if (pid == 0)
		run_traced(plan, start, command, ends[1]);
	close(ends[1]);
	/* Ctrl-C is how a server is stopped, and what it missed until then is wanted. */
	signal(SIGINT, SIG_IGN);
	misses = read_misses(ends[0]);
	*status = host_program_wait(pid);
	signal(SIGINT, SIG_DFL);
	return misses;
}

static void print(struct report *report, json_t *suggestion, char **command, int status,
		  bool as_json)
{
	json_t *words = json_array();

	for (; *command; command++)
		json_array_append_new(words, output_string(*command));
	json_object_set_new(suggestion, "command", words);
	json_object_set_new(suggestion, "status", json_integer(status));
	if (as_json) {
		output_json(suggestion);
		return;
	}
	print_suggestion(report, suggestion, words);
	output_end();
	json_decref(suggestion);
}

int verb_learn(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct compiler c = { .request.to_sign = true };
	struct command_line line = { .argc = argc, .argv = argv, .select = &c.request };
	bool as_json = false;
	struct report *report;
	json_t *plan, *misses;
	int status;

	while (next_option(&line, "", options) != -1)
		as_json = true;
	if (line.operand_count > 1 || !line.command || !line.command[0])
		usage_error("learn takes a directory, then -- and the command");
	c.request.directory = line.operand_count ? line.operands[0] : NULL;
	plan = compile_with(&c);
	if (!plan)
		return EXIT_POLICY;
	report = report_new(plan, variables_of_host(plan, NULL));
	report->start = c.project.start;
	require_tracer(report);
	plan_sign(plan, NULL);
	misses = trace(plan, report->start, line.command, &status);
	if (!misses && status != 0)
		die("nothing was traced, as the run ended with status %d; see the message above",
		    status);
	if (status != 0)
		warning("the command ended with status %d, so it may need more than it got to ask for",
			status);
	print(report, suggest(report, misses), line.command, status, as_json);
	json_decref(misses);
	report_free(report);
	return 0;
}
