/* Records which watched paths change during a run. It prevents nothing. */
#include "executor/lib/findings/record.h"
#include "executor/lib/findings/serve.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/util/json.h"

int main(void)
{
	json_t *names = json_object(), *template;
	struct service service;

	service_open(&service);
	FOR_EACH (template, member(service.config, "paths")) {
		AUTO_FREE char *name = NULL;

		if (!json_is_string(template))
			die("`paths` must list paths; compile the plan again");
		name = pattern_expand(service.variables, json_string_value(template));
		set_add(names, name);
	}
	store_claim(service.variables);
	serve_subject(&service, WATCH_RECORDS,
		      json_pack("{so sO sb}", "watch", names, "roots", service.writable,
				"containers", member(service.plan, "engine") != NULL),
		      "each launch here repeats this until you run `snugc guard --accept`");
}
