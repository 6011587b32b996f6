/* A pattern, a newline and a path. With single stars only, the answer is fnmatch's. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gitconfig/glob.h"
#include "executor/lib/util/util.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *pattern = strndup(size ? (const char *)data : "", size < 256 ? size : 256);
	char *path = strchr(pattern, '\n');
	bool matches;

	if (!path)
		return 0;
	*path++ = '\0';
	matches = glob_matches(pattern, path, false);
	if (!strstr(pattern, "**") && !strpbrk(pattern, "[\\") &&
	    matches != (fnmatch(pattern, path, FNM_PATHNAME) == 0))
		abort();
	return 0;
}
