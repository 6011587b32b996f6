/* What the helpers `watch`, `moved` and `findings` have in common. */
#ifndef SNUG_FINDINGS_SERVE_H
#define SNUG_FINDINGS_SERVE_H

#include "executor/lib/service/service.h"

/*
 * The whole life of a helper that takes a baseline of `subject` (see compare.h) in the directory
 * `records`, a template, and reports at the end what differs. `advice` follows any finding.
 */
_Noreturn void serve_subject(struct service *service, const char *records, json_t *subject,
			     const char *advice);

/* Whether TERM, INT, HUP and QUIT end this helper from now on. Its baseline then stays. */
void allow_interruption(bool allowed);
/* After service_ready: sends the findings, if there are any, to --status-fd and the record. */
void report_findings(const json_t *findings, const char *target, bool is_this_run);

#endif
