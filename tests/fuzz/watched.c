/* The bytes as a git index, with either size of object id, and as an agent's instructions. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/gitindex.h"
#include "executor/lib/host/imports.h"
#include "tests/fuzz/fuzz.h"

static void check_paths(json_t *paths)
{
	const char *path;
	json_t *unused;

	json_object_foreach (paths, path, unused)
		if (!*path || strlen(path) >= PATH_MAX)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_auto_t *gitlinks = json_object(), *imports = imports_of((const char *)data, size);

	index_gitlinks((struct reader){ data, size }, 20, gitlinks);
	index_gitlinks((struct reader){ data, size }, 32, gitlinks);
	check_paths(gitlinks);
	check_paths(imports);
	return 0;
}
