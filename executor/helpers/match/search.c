/* Walks each grant for the patterns of one kind, and decides what a match comes to. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/match/match.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/util/json.h"

struct walk {
	const struct view *view;
	const struct patterns *patterns;
	const struct shown *mount; /* the one being walked */
	json_t *found;
};

static void add_match(struct walk *walk, const char *rest)
{
	AUTO_FREE char *path = format("%s%s", walk->mount->at, rest);

	set_add(walk->found, path);
	if (json_object_size(walk->found) > PLAN_MAX_MOUNTS)
		die("the patterns in `%s` match past the limit of 10,000 paths, such as %s; name a "
		    "common parent instead",
		    mount_kind_names[walk->patterns->kind], path);
}

/* Whether a link leads to nothing, or to what the sandbox cannot see in any case. */
static bool leads_out_of_sight(const struct walk *walk, const char *link)
{
	AUTO_FREE char *real = realpath(link, NULL);
	json_t *pattern;

	if (!real)
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
	FOR_EACH (pattern, walk->patterns->expanded)
		if (pattern_covers(json_string_value(pattern), real))
			return true;
	return !view_shows(walk->view, real);
}

static void found(struct pattern_search *search, size_t index, const char *rest, int type)
{
	struct walk *walk = search->context;
	AUTO_FREE char *path = format("%s%s", walk->mount->source, rest);

	if (type != DT_LNK)
		add_match(walk, rest);
	else if (walk->patterns->kind != KIND_HIDE || !leads_out_of_sight(walk, path))
		refuse_link(json_array_get(walk->patterns->entries, index), path);
}

static bool skips(struct pattern_search *search, const char *rest)
{
	const struct walk *walk = search->context;
	AUTO_FREE char *inside = format("%s%s", walk->mount->at, rest);
	AUTO_FREE char *outside = format("%s%s", walk->mount->source, rest);

	return member(walk->found, inside) || member(walk->view->covers, inside) ||
	       member(walk->view->private, outside);
}

/*
 * A sandbox could close a directory to keep it from being searched, and open it again in the next
 * run. So the whole directory counts as a match.
 */
static void unreadable(struct pattern_search *search, const char *rest)
{
	const char *cause = strerror(errno);
	struct walk *walk = search->context;
	AUTO_FREE char *path = format("%s%s", walk->mount->source, rest);
	struct stat status;

	/* One such as lost+found is closed to the sandbox too, so nothing changes for it. */
	if (lstat(path, &status) < 0 || status.st_uid == geteuid() || status.st_mode & S_IXOTH ||
	    (walk->view->has_containers && status.st_uid != 0))
		warning("all of %s is %s, as it cannot be searched for patterns: %s", path,
			walk->patterns->kind == KIND_HIDE ? "hidden" : "protected", cause);
	add_match(walk, rest);
}

json_t *find_matches(const struct view *view, const struct patterns *patterns)
{
	struct walk walk = { view, patterns, .found = json_object() };
	struct pattern_search search = {
		patterns->expanded, NULL, found, skips, unreadable, &walk
	};

	for (walk.mount = view->shown; walk.mount < view->shown + view->count; walk.mount++) {
		search.names = walk.mount->names;
		if (patterns->kind == KIND_HIDE || walk.mount->kind != KIND_RO)
			pattern_search(&search, walk.mount->source);
	}
	return walk.found;
}
