#include <string.h>

#include "compiler/lower/keys.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"

#define GROUP "limits."

void lower_limits(struct compiler *c)
{
	const struct setting *processes = settings(c, GROUP "processes");

	for (const struct key *key = frame_keys; key->name; key++) {
		const struct setting *s =
			strncmp(key->name, GROUP, strlen(GROUP)) ? NULL : settings(c, key->name);

		if (s)
			plan_add(c, "limits",
				 json_pack("{ss sO}", "name", key->name + strlen(GROUP), "value",
					   s->value),
				 s->from);
	}
	if (processes)
		plan_refuse_root(c, "the kernel does not limit root's processes", processes->from);
}
