#include "executor/lib/findings/serve.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/findings/compare.h"
#include "executor/lib/findings/tell.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/sample.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

static void stop_early(int signal_number)
{
	static const char note[] = "snug: interrupted; `snugc guard` will finish the check\n";

	(void)signal_number;
	_exit(write(STDERR_FILENO, note, sizeof(note) - 1) < 0 ? EXIT_REFUSED : 0);
}

/* Ignoring a signal drops one that is pending, such as the Ctrl-C that ended the command. */
void allow_interruption(bool allowed)
{
	static const int stopping[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LEN(stopping); i++) {
		sigaddset(&set, stopping[i]);
		if (signal(stopping[i], SIG_IGN) != SIG_IGN)
			signal(stopping[i], stop_early);
	}
	sigprocmask(allowed ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL);
}

void report_findings(const json_t *findings, const char *target, bool is_this_run)
{
	json_auto_t *event = json_pack("{ss sb}", "event", "guard", "this_run", is_this_run);
	json_auto_t *all = findings_json(findings);
	struct sample sample = sample_begin();
	json_t *finding;

	FOR_EACH (finding, all)
		sample_offer(&sample, path_from(target, text(finding, "path")),
			     json_incref(finding));
	sample_put(&sample, event, "findings");
	if (json_array_size(findings))
		service_report(event);
}

/* The findings are stored first, as the sandbox may have blocked or closed stderr. */
static void finish(struct record *record, const char *target, const char *advice)
{
	json_auto_t *findings = NULL;

	record->is_over = true;
	records_check(record);
	findings = findings_waiting(record);
	report_findings(findings, target, true);
	findings_tell(findings, target, true);
	if (json_array_size(findings))
		warning("%s", advice);
}

void serve_subject(struct service *service, const char *records, json_t *subject,
		   const char *advice)
{
	const char *target = variable(service->variables, "target");
	AUTO_FREE char *directory = expand(service->variables, records);
	struct record *record = record_create(directory, service->pid);
	struct pollfd init = { (int)syscall(SYS_pidfd_open, service->pid, 0), POLLIN, 0 };

	subject_allow_reading(subject);
	confine(CONFINE_READ | CONFINE_REMOVE);
	allow_interruption(true);
	record_begin(record, baseline_take(target, subject));
	allow_interruption(false);
	service_ready(service);
	service_wait_for_end();
	allow_interruption(true);
	/* If snugx was killed, the sandbox's processes may still be writing. */
	if (init.fd >= 0)
		poll(&init, 1, -1);
	program_name = "snug";
	finish(record, target, advice);
	_exit(0);
}
