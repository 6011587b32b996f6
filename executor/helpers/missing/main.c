/*
 * Started only after the command was not found: says where it is on the host, and which line would
 * grant it. Working that out is the compiler's business, so this asks `snugc why`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"

static json_t *ask(const struct service *service, const char *command)
{
	AUTO_FREE char *snugc = installed_path("../bin/snugc");
	AUTO_FREE char *plan = json_dumps(service->plan, JSON_COMPACT);
	const char *target = variable(service->variables, "target");
	const char *argv[] = { snugc, "--verb", "why",	     "--json", "--plan", "-",
			       "-C",  target,	"--command", "--",     command,	 NULL };
	struct host_result result = host_program_run(argv, plan);
	json_t *answer = json_loads(result.output, 0, NULL);

	free(result.output);
	free(result.errors);
	return answer;
}

int main(int argc, char **argv)
{
	struct service service;
	const char *verdict, *lines;
	json_t *answer;

	service_open(&service);
	program_name = "snugx";
	answer = argc > 1 ? ask(&service, argv[1]) : NULL;
	verdict = json_string_value(json_object_get(answer, "verdict"));
	lines = json_string_value(json_object_get(answer, "lines"));
	if (json_is_true(json_object_get(answer, "granted")))
		warning("%s But the loader that it names is not; `readelf -l` shows which that is.",
			verdict);
	else if (verdict)
		warning("%s", verdict);
	/* snugc writes a line only for a path that is safe to show, and it must paste as it is. */
	if (lines)
		warning("To grant it, add to a profile:");
	while (lines && *lines) {
		size_t length = strcspn(lines, "\n");

		dprintf(STDERR_FILENO, "  %.*s\n", (int)length, lines);
		lines += length + (lines[length] == '\n');
	}
	_exit(0);
}
