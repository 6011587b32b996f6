/* Which changes the user's paths mean. */
#include <string.h>

#include "compiler/changes/changes.h"
#include "executor/lib/util/entries.h"

char *path_plain(const char *directory, const char *path)
{
	AUTO_FREE char *whole = format("%s/%s", path[0] == '/' ? "" : directory, path);
	char *plain = allocate(strlen(whole) + 2, 1), *end = plain;

	for (char *rest = whole, *name; (name = strsep(&rest, "/"));)
		if (strcmp(name, "..") == 0 && end > plain)
			*(end = strrchr(plain, '/')) = '\0';
		else if (strlen(name) > 2 || name[strspn(name, ".")])
			end = stpcpy(stpcpy(end, "/"), name);
	if (end == plain)
		plain[0] = '/', plain[1] = '\0';
	return plain;
}

static char *absolute(const struct review *review, const struct change *change)
{
	return format("%s%s%s", review->stage->root, *change->path ? "/" : "", change->path);
}

char *change_shown(const struct review *review, const struct change *change)
{
	AUTO_FREE char *path = absolute(review, change);
	const char *rest = path_within(path, review->target);

	return format("%s", !rest ? path : *rest ? rest + 1 : ".");
}

static bool is_named(const struct review *review, const struct change *change)
{
	AUTO_FREE char *path = absolute(review, change);

	if (!json_object_get(review->paths, path))
		return false;
	bytes_put(review->matched, path, json_true());
	return true;
}

void choose_named(struct review *review)
{
	const char *path;
	json_t *unused;

	review->top->chosen = json_object_size(review->paths) == 0;
	json_object_foreach (review->paths, path, unused)
		if (path_within(review->stage->root, path)) {
			review->top->chosen = true;
			bytes_put(review->matched, path, json_true());
		}
	for (struct change *c = review->top->children; c; c = change_next(c))
		c->chosen = is_named(review, c) || c->parent->chosen;
}

bool is_released(const struct review *review, const struct change *change)
{
	for (const struct change *c = change; c->held; c = c->parent)
		if (is_named(review, c))
			return true;
	return false;
}
