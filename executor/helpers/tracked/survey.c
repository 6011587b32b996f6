/* Finds what is covered in the target, and the repositories around that. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/tracked/tracked.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct matches {
	const char *target;
	json_t *covers;
};

static void add_mounts(json_t *covers, const struct inside *inside, const char *target)
{
	struct stat status;
	const char *path;
	json_t *entry;

	json_object_foreach (inside->mounts, path, entry) {
		const char *rest = path_within(path, target);

		if (rest && *rest && lstat(path, &status) == 0)
			bytes_put(covers, path, json_boolean(is_cover(entry)));
	}
}

/* As in the helper `match`, a directory that cannot be searched counts as a match. */
static void add_match(struct pattern_search *search, const char *rest)
{
	const struct matches *matches = search->context;
	AUTO_FREE char *path = format("%s%s", matches->target, rest);

	bytes_put(matches->covers, path, json_true());
}

/* No mount covers a link. */
static void found(struct pattern_search *search, size_t index, const char *rest, int type)
{
	(void)index;
	if (type != DT_LNK)
		add_match(search, rest);
}

static void add_matches(json_t *covers, const struct service *service, const char *target)
{
	json_auto_t *patterns = json_array();
	json_auto_t *names = json_pack("[s]", target);
	struct matches matches = { target, covers };
	struct pattern_search search = { patterns, names, found, NULL, add_match, &matches };
	json_t *other, *entry;

	FOR_EACH (other, member(service->plan, "services"))
		FOR_EACH (entry, member(member(other, "config"), "patterns")) {
			AUTO_FREE char *pattern = NULL;

			if (!text_is(entry, "kind", "hide") || !text(entry, "at"))
				continue;
			pattern = pattern_expand(service->variables, text(entry, "at"));
			append(patterns, json_string_nocheck(pattern));
		}
	pattern_search(&search, target);
}

/* The set of paths that `protect` keeps read-only. */
static json_t *protected_paths(const struct service *service)
{
	json_t *paths = json_object(), *entry;

	FOR_EACH (entry, member(service->plan, "mounts")) {
		AUTO_FREE char *at = expand(service->variables, text(entry, "at"));

		if (text_is(entry, "kind", "protect"))
			set_add(paths, at);
	}
	return paths;
}

/* A commit in a throw-away copy counts, as it can be pushed. */
static bool can_write(const struct inside *inside, const char *directory)
{
	const json_t *mount = inside_mount(inside, directory);

	return text_is(mount, "kind", "rw") || text_is(mount, "kind", "staged") ||
	       text_is(mount, "kind", "overlay");
}

static void add_repositories(struct survey *survey, const struct inside *inside,
			     const json_t *read_only, const char *cover)
{
	AUTO_FREE char *top = format("%s", cover);

	for (char *slash; (slash = strrchr(top, '/'));) {
		AUTO_FREE char *directory = NULL;

		*slash = '\0';
		if (member(survey->parents, top))
			return;
		bytes_put(survey->parents, top, json_true());
		directory = repository_directory(top);
		if (directory && can_write(inside, directory) && !member(read_only, directory))
			bytes_put(survey->repositories, top, json_string_nocheck(directory));
	}
}

struct survey survey_take(const struct service *service)
{
	const char *target = variable(service->variables, "target"), *path;
	struct survey survey = { json_object(), json_object(), json_object() };
	struct inside inside = inside_open(service->plan, service->variables);
	json_auto_t *read_only = protected_paths(service);
	json_t *unused;

	add_mounts(survey.covers, &inside, target);
	add_matches(survey.covers, service, target);
	json_object_foreach (survey.covers, path, unused)
		add_repositories(&survey, &inside, read_only, path);
	inside_close(&inside);
	return survey;
}
