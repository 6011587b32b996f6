/* The bytes as a repository's config. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gitconfig/remotes.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *config = strndup((const char *)data, size);

	if (config_has_remote(config, "https://*/**") && !strcasestr(config, "[remote"))
		abort();
	return 0;
}
