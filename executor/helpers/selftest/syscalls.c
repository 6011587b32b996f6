/* Makes each call that the plan denies, with arguments that could do nothing if it got through. */
#include <errno.h>
#include <seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/helpers/selftest/probe.h"
#include "executor/lib/plan/variables.h"

#define SECONDS_FOR_A_CALL 5

/* In a child, since a profile may deny a call that would block, or end the process. */
static bool is_denied(long number, const json_t *rule)
{
	const json_t *index = json_object_get(rule, "arg");
	const json_t *value = json_array_get(json_object_get(rule, "values"), 0);
	long a[6] = { -1, -1, -1, -1, -1, -1 };
	int status = -1;
	pid_t pid;

	if (index && (size_t)json_integer_value(index) < ARRAY_LEN(a))
		a[json_integer_value(index)] =
			value ? json_integer_value(value)
			      : json_integer_value(json_object_get(rule, "above")) + 1;
	pid = fork();
	if (pid == 0) {
		alarm(SECONDS_FOR_A_CALL);
		_exit(syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]) < 0 ? errno : 0);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		die("cannot start a process: %m; select fewer limits");
	return WIFEXITED(status) && WEXITSTATUS(status) &&
	       strcmp(strerrorname_np(WEXITSTATUS(status)), variable(rule, "errno")) == 0;
}

void probe_syscalls(struct probe *probe)
{
	bool filtered = prctl(PR_GET_SECCOMP) == 2;
	size_t tried = 0, denied = 0, i, k;
	json_t *rule, *call;

	measured(probe, filtered, "%s seccomp filter is loaded", filtered ? "a" : "no");
	json_array_foreach (json_object_get(probe->plan, "syscalls"), i, rule) {
		json_t *calls = json_array();

		json_array_extend(calls, json_object_get(rule, "deny"));
		json_array_extend(calls, json_object_get(rule, "numbers"));
		json_array_foreach (calls, k, call) {
			const char *name = json_string_value(call);
			long number = name ? seccomp_syscall_resolve_name(name)
					   : json_integer_value(call);

			/* This architecture has no such call. */
			if (number < 0)
				continue;
			tried++;
			if (is_denied(number, rule))
				denied++;
			else
				measured(probe, FAILED, "%s (%ld) does not give %s",
					 name ? name : "a call", number, variable(rule, "errno"));
		}
		json_decref(calls);
	}
	measured(probe, denied == tried, "of %zu calls that the plan denies, %zu were refused",
		 tried, denied);
}
