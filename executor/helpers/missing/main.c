/*
 * Started only after the command was not found: says where it is on the host, and which line would
 * grant it. Working that out is the compiler's business, so this asks `snugc why`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/grant_command.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"

/* In a project that was set up, the command started where the user stands. */
static char *as_started(struct grant_site site, const char *command)
{
	const char *pwd = getenv("PWD");

	if (!pwd || site.is_elsewhere || command[0] == '/' || !strchr(command, '/') ||
	    strcmp(pwd, variable(site.variables, "target")) == 0)
		return format("%s", command);
	return format("%s/%s", pwd, command);
}

static json_t *ask(const struct service *service, struct grant_site site, const char *typed)
{
	AUTO_FREE char *command = as_started(site, typed);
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
	struct grant_site site;
	json_t *answer;

	service_open(&service);
	site = grant_site_of(service.plan, service.variables);
	program_name = "snugx";
	answer = argc > 1 ? ask(&service, site, argv[1]) : NULL;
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
	for (const char *line = lines; line && *line;) {
		size_t length = strcspn(line, "\n");

		dprintf(STDERR_FILENO, "  %.*s\n", (int)length, line);
		line += length + (line[length] == '\n');
	}
	if (lines)
		offer_grant(site, lines);
	_exit(0);
}
