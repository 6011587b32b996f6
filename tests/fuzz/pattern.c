/* A pattern, a newline and a path. The answer is that of the definition, written as a recursion. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/pattern.h"
#include "tests/fuzz/fuzz.h"

enum { LONGEST = 40 };

static bool by_definition(const char *pattern, const char *path)
{
	AUTO_FREE char *wanted = NULL, *name = NULL;

	pattern += strspn(pattern, "/");
	path += strspn(path, "/");
	wanted = strndup(pattern, strcspn(pattern, "/"));
	name = strndup(path, strcspn(path, "/"));
	if (strcmp(wanted, "**") == 0)
		return by_definition(pattern + 2, path) ||
		       (*name && by_definition(pattern, path + strlen(name)));
	if (!*wanted || !*name)
		return !*wanted && !*name;
	return fnmatch(wanted, name, 0) == 0 &&
	       by_definition(pattern + strlen(wanted), path + strlen(name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text =
		format("/%.*s", size < LONGEST ? (int)size : LONGEST, size ? (char *)data : "");
	AUTO_FREE char *pattern = NULL;
	char *path = strchr(text, '\n');

	if (!path || strpbrk(text, "{[?\\"))
		return 0;
	*path++ = '\0';
	pattern = pattern_expand(NULL, text);
	if (pattern_matches(pattern, path) != by_definition(text, path) ||
	    (pattern_matches(pattern, path) && !pattern_covers(pattern, path)))
		abort();
	return 0;
}
