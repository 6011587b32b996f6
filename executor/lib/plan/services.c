#include "executor/lib/plan/services.h"

#include "executor/lib/util/json.h"

json_t *plan_service(const json_t *plan, const char *helper)
{
	json_t *service;

	FOR_EACH (service, member(plan, "services"))
		if (text_is(service, "helper", helper))
			return service;
	return NULL;
}
