/* What the table of keys lets through, the other steps take on trust. */
#include <stdlib.h>

#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"
#include "tests/fuzz/fuzz.h"

static void use(const json_t *plan)
{
	json_auto_t *variables =
		json_pack("{ss ss ss ss ss ss ss ss ss ss ss}", "home", "/h", "target", "/t",
			  "config", "/c", "state", "/s", "data", "/d", "store", "/d/t", "user", "u",
			  "group", "g", "uid", "1", "gid", "1", "shell", "/bin/sh");
	json_t *entry;

	FOR_EACH (entry, member(plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);
		AUTO_FREE char *at = expand(variables, mount.at);

		if (at[0] != '/' || !mount_kind_names[mount.kind])
			abort();
	}
	FOR_EACH (entry, member(plan, "services"))
		if (!service_decode(entry).name)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_auto_t *plan = json_loadb((const char *)data, size, JSON_REJECT_DUPLICATES, NULL);
	AUTO_FREE char *fault = plan_fault(plan);

	if (!fault)
		use(plan);
	return 0;
}
