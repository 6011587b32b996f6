#include "compiler/features/shims/shims.h"

void describe_shims(struct report *report)
{
	json_t *service = report_service(report, "leftovers", NULL);

	if (service)
		report_purpose(report, service, EFFECT_NEUTRAL,
			       "says at exit if files were left in the target");
}
