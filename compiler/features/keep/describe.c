/* Says what a layer that lasts can do to later runs. The core describes the mounts themselves. */
#include "compiler/features/keep/keep.h"
#include "compiler/report/model.h"

void describe_keep(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "layers", service));) {
		report_purpose(report, service, EFFECT_GRANT,
			       "gives the kept caches to one run at a time");
		report_say(
			report, SECTION_KEEPS,
			"Its kept caches last for the next run here, and the host's own stay "
			"untouched. Only the free space on disk bounds them. A second run at the "
			"same time gets a throw-away copy.");
		report_say(report, SECTION_RISKS,
			   "It can poison its kept caches: later runs of this project that keep "
			   "them may build or run what it left there, with all that those runs are "
			   "granted. No review shows that; `snugc gc --drop-caches .` removes it.");
		report_shares(report, "the kept caches, one run at a time");
	}
}
