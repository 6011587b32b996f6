/* snugc why --settings: what the helpers that carry a tool's settings make of each one. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compiler/cli/why_settings.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* These only read the host's files and answer, so they need no sandbox. */
static bool carries_settings(const json_t *service)
{
	return text_is(service, "helper", "agent") || text_is(service, "helper", "gitconfig") ||
	       text_is(service, "helper", "packages");
}

static pid_t start_helper(const char *name, int *control)
{
	AUTO_FREE char *relative = format("libexec/snug/%s", name);
	AUTO_FREE char *program = installed_path(relative);
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (pid = fork()) < 0)
		die("cannot start %s: %m; check `ulimit -n` and `ulimit -u`", program);
	if (pid > 0) {
		close(ends[1]);
		*control = ends[0];
		return pid;
	}
	if (dup2(ends[1], SERVICE_CONTROL_FD) >= 0 && fcntl(SERVICE_CONTROL_FD, F_SETFD, 0) == 0 &&
	    chdir("/") == 0)
		execl(program, program, (char *)NULL);
	die("cannot run the helper %s: %m; install snug again", program);
}

static json_t *writable_set(const struct report *report)
{
	json_auto_t *paths = report_writable(report);
	json_t *set = json_object(), *path;

	FOR_EACH (path, paths)
		set_add(set, json_string_value(path));
	return set;
}

/* Returns false if the helper would refuse the launch. It has then said why. */
static bool ask_helper(const struct report *report, json_t *service, json_t *settings)
{
	json_auto_t *introduction =
		json_pack("{sO sO sO so si}", "service", service, "plan", report->plan, "variables",
			  report->variables, "writable", writable_set(report), "pid", 0);
	AUTO_CLOSE int control = -1;
	pid_t helper = start_helper(text(service, "helper"), &control);
	json_auto_t *reply = send_json(control, introduction) ? receive_json(control) : NULL;

	host_program_wait(helper);
	json_object_update(settings, member(reply, "settings"));
	return reply != NULL;
}

static void print_settings(json_t *settings)
{
	const char *name;
	json_t *treatment;

	if (json_object_size(settings) == 0)
		puts("These profiles serve no tool for which you have settings.");
	json_object_foreach (settings, name, treatment) {
		printf("%-10s", json_string_value(treatment));
		output_text(STYLE_PLAIN, name);
		putchar('\n');
	}
	output_end();
}

bool why_settings(const struct report *report, bool as_json)
{
	json_auto_t *settings = json_object();
	json_t *service;

	FOR_EACH (service, member(report->plan, "services"))
		if (carries_settings(service) && !ask_helper(report, service, settings))
			return false;
	if (as_json)
		output_json(json_pack("{sO}", "settings", settings));
	else
		print_settings(settings);
	return true;
}
