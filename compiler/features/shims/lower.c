/* The user does not stand in a spare target, so the helper `leftovers` says what is left there. */
#include <stdlib.h>

#include "compiler/features/shims/shims.h"
#include "executor/lib/plan/variables.h"

void lower_shims(struct compiler *c)
{
	AUTO_FREE char *spare = realpath(on_host(c, SPARE_TARGETS), NULL);

	if (spare && path_within(variable(c->variables, "target"), spare))
		plan_add(c, "services", json_pack("{ss}", "helper", "leftovers"), from_snug());
}
