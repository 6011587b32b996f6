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

char *path_moved(const char *path, const char *from, const char *to)
{
	const char *rest = path_within(path, from);

	return rest ? format("%s%s", to, rest) : format("%s", path);
}

static char *absolute(const struct stage *stage, const char *path)
{
	return format("%s%s%s", stage->root, *path ? "/" : "", path);
}

char *path_shown(const char *target, const struct stage *stage, const char *path)
{
	AUTO_FREE char *whole = stage->root ? absolute(stage, path) : format("%s", path);
	const char *rest = path_within(whole, target);

	return format("%s", !rest ? whole : *rest ? rest + 1 : ".");
}

char *change_shown(const struct review *review, const struct change *change)
{
	return path_shown(review->target, review->stage, change->path);
}

static bool is_named(const struct review *review, const struct change *change)
{
	AUTO_FREE char *path = absolute(review->stage, change->path);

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
