/* snugc doctor: runs each check in a process of its own, and prints what it found. */
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"

#define DETAIL_COLUMN 26

static const struct check {
	const char *name;
	check_function *run;
	const char *needed_by; /* NULL if every sandbox needs it */
	bool uses_sandbox;
} checks[] = {
	{ "kernel", check_kernel, NULL, false },
	{ "namespaces", check_namespaces, NULL, false },
	{ "seccomp", check_seccomp, NULL, false },
	{ "proc", check_proc, "a sandbox without @host-proc", true },
	{ "profiles", check_profiles, NULL, false },
	{ "sandbox", check_defaults, NULL, false },
	{ "overlay", check_overlay, "`overlay`, @target-scratch and the toolchains", true },
	{ "tun", check_tun, "@net", false },
	{ "pasta", check_pasta, "@net", true },
	{ "landlock", check_landlock, "@net-host", false },
	{ "podman", check_podman, "containers", false },
	{ "podman-helpers", check_podman_helpers, "containers", false },
	{ "subordinate-ids", check_subordinate_ids, "containers", false },
	{ "perf", check_perf, "@perf", false },
	{ "nesting", check_nesting, "@nesting", true },
	{ "cgroup", check_cgroup, "limits.memory and limits.cpus", true },
};

void distrust_current_directory(void)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	json_t *avoided = json_array();

	/* A system directory cannot have been a target. */
	if (here && !path_within("/usr/bin", here) && !path_within("/usr/sbin", here))
		json_array_append_new(avoided, json_string_nocheck(here));
	host_path_restrict(avoided);
	/* The snugx of a trial knows only its own target. */
	host_path_clean();
}

static json_t *result_of(const struct check *check, const char *status, struct finding finding)
{
	return json_pack("{ss ss so so? ss?}", "name", check->name, "status", status, "detail",
			 output_string(finding.detail), "cure",
			 finding.cure ? output_string(finding.cure) : NULL, "needed_by",
			 check->needed_by);
}

static json_t *run_check(const struct check *check)
{
	struct finding finding = { "no sandbox starts", NULL };
	json_t *result;
	int ends[2], status;
	pid_t pid;

	if (check->uses_sandbox && !trial_base())
		return result_of(check, "untried", finding);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (pid = fork()) < 0)
		die("cannot start a process: %m; check `ulimit -u` and `ulimit -n`");
	if (pid == 0) {
		finding = check->run();
		_exit(!send_json(ends[1],
				 result_of(check, finding.cure ? "failed" : "ok", finding)));
	}
	close(ends[1]);
	result = receive_json(ends[0]);
	close(ends[0]);
	status = host_program_wait(pid);
	if (result)
		return result;
	finding.detail = format("the check ended with status %d", status);
	finding.cure = status == 128 + SIGSYS ? "a seccomp filter killed it: start the container "
						"with `--security-opt seccomp=unconfined`"
					      : "mend what its message names, if it gave one";
	return result_of(check, "failed", finding);
}

static void print_below(const char *label, const char *text)
{
	AUTO_FREE char *line = format("%s: %s", label, text);

	printf("%*s", DETAIL_COLUMN, "");
	output_wrapped(STYLE_PLAIN, line, DETAIL_COLUMN, DETAIL_COLUMN);
}

static void print_result(const json_t *result)
{
	const char *cure = variable(result, "cure"), *needed_by = variable(result, "needed_by");
	const char *word = !cure ? variable(result, "status") : needed_by ? "missing" : "FAILED";
	enum style style = !cure ? STYLE_GREEN : needed_by ? STYLE_YELLOW : STYLE_RED;

	printf("%s%-9s%s%-17s", output_style(strcmp(word, "untried") ? style : STYLE_DIM), word,
	       output_style(STYLE_PLAIN), variable(result, "name"));
	output_wrapped(STYLE_PLAIN, variable(result, "detail"), DETAIL_COLUMN, DETAIL_COLUMN);
	if (cure && needed_by)
		print_below("needed by", needed_by);
	if (cure)
		print_below("cure", cure);
	fflush(stdout);
}

int verb_doctor(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *results = json_array();
	bool as_json = false, runs = false;

	while (next_option(&line, NULL, names) != -1)
		as_json = true;
	expect_operands(&line, 0, 0);
	signal(SIGCHLD, SIG_DFL);
	distrust_current_directory();
	trial_base();
	for (const struct check *check = checks; check < checks + ARRAY_LEN(checks); check++) {
		json_t *result = run_check(check);

		if (check->run == check_defaults)
			runs = !variable(result, "cure");
		if (!as_json)
			print_result(result);
		json_array_append_new(results, result);
	}
	if (as_json)
		output_json(json_pack("{sb so}", "runs", runs, "checks", results));
	else
		printf("\nThe default sandbox %s here.\n", runs ? "runs" : "cannot run");
	return runs ? 0 : EXIT_NO;
}
