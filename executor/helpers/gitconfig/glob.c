#include <fnmatch.h>
#include <string.h>

#include "executor/helpers/gitconfig/glob.h"
#include "executor/lib/util/util.h"

/* NULL after the last. */
static const char *next_component(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

static bool component_matches(const char *pattern, const char *path, bool any_case)
{
	AUTO_FREE char *wanted = format("%.*s", (int)strcspn(pattern, "/"), pattern);
	AUTO_FREE char *name = format("%.*s", (int)strcspn(path, "/"), path);

	return fnmatch(wanted, name, any_case ? FNM_CASEFOLD : 0) == 0;
}

/* Only the latest pair of stars is ever tried again, which keeps this quadratic. */
bool glob_matches(const char *pattern, const char *path, bool any_case)
{
	const char *after_stars = NULL, *resume = NULL;

	while (path) {
		if (pattern && strcmp(pattern, "**") == 0)
			return true;
		if (pattern && strncmp(pattern, "**/", 3) == 0) {
			pattern = after_stars = next_component(pattern);
			resume = path;
		} else if (pattern && component_matches(pattern, path, any_case)) {
			pattern = next_component(pattern);
			path = next_component(path);
		} else if (after_stars) {
			pattern = after_stars;
			path = resume = next_component(resume);
		} else {
			return false;
		}
	}
	return !pattern;
}
