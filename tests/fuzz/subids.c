/* The input is both a file of subordinate ids and an id map. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/subids.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = strndup((const char *)data, size);
	struct id_range range;
	char *rest = text;

	while (id_map_next(&rest, &range))
		if (range.first > UINT32_MAX || range.count > UINT32_MAX)
			abort();
	rest = text;
	for (const char *owner; (owner = subids_next(&rest, &range));)
		if (strpbrk(owner, ":\n") || range.first > UINT32_MAX || range.count == 0)
			abort();
	return 0;
}
