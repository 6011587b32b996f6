/* Where the plan's mounts will show the host's files. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/match/match.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static void add_shown(struct view *view, const json_t *variables, struct mount_entry mount,
		      const char *at)
{
	AUTO_FREE char *named = expand(variables, mount.source ? mount.source : mount.at);
	struct shown shown = { mount.kind, .source = follow_host_links(&view->links, named) };

	/* snugx leaves such a grant out, or refuses the launch. */
	if (!shown.source || access(shown.source, F_OK) < 0) {
		free(shown.source);
		return;
	}
	/* As in snugx, a grant that a link of the host's has moved stands at its real path. */
	shown.at = format("%s", mount.source ? at : shown.source);
	shown.names = json_pack("[ooo]", json_string_nocheck(at), json_string_nocheck(named),
				json_string_nocheck(shown.source));
	view->shown[view->count++] = shown;
	set_add(view->points, shown.at);
	set_add(view->covers, shown.at);
}

static void add_mount(struct view *view, const json_t *variables, struct mount_entry mount)
{
	AUTO_FREE char *at = expand(variables, mount.at);

	if (kind_shows_host(mount.kind) && mount.kind != KIND_DEV)
		add_shown(view, variables, mount, at);
	else if (mount.kind == KIND_PIN || mount.kind == KIND_PROTECT)
		set_add(view->points, at);
	else if (mount.kind == KIND_TMPFS || mount.kind == KIND_CACHE || mount.kind == KIND_HIDE)
		set_add(view->covers, at);
	if (mount.kind == KIND_HIDE)
		set_add(view->hidden, at);
}

struct view view_read(const json_t *plan, const json_t *variables, const json_t *writable)
{
	const json_t *mounts = member(plan, "mounts");
	struct view view = {
		.shown = allocate(json_array_size(mounts) + 1, sizeof(*view.shown)),
		.points = json_object(),
		.covers = json_object(),
		.hidden = json_object(),
		.private = json_object(),
		.has_containers = member(plan, "engine") != NULL,
		.links = { .home = variable(variables, "home"), .writable = json_object() },
	};
	json_t *item;

	FOR_EACH (item, writable)
		set_add(view.links.writable, json_string_value(item));
	FOR_EACH (item, mounts)
		add_mount(&view, variables, mount_decode(item));
	FOR_EACH (item, member(plan, "private")) {
		AUTO_FREE char *path = expand(variables, json_string_value(item));

		set_add(view.private, path);
	}
	return view;
}

bool view_can_rename(const struct view *view, const char *path)
{
	const struct shown *deepest = NULL;

	if (member(view->points, path))
		return false;
	for (const struct shown *s = view->shown; s < view->shown + view->count; s++)
		if (path_within(path, s->at) && (!deepest || strlen(s->at) > strlen(deepest->at)))
			deepest = s;
	return deepest && deepest->kind == KIND_RW;
}

/* `rest` is a path below the mount: "/a/b". */
static bool is_hidden(const struct view *view, const struct shown *mount, const char *rest)
{
	AUTO_FREE char *path = format("%s%s", mount->at, rest);

	for (; strlen(path) > strlen(mount->at); *strrchr(path, '/') = '\0')
		if (member(view->hidden, path))
			return true;
	return false;
}

bool view_shows(const struct view *view, const char *path)
{
	for (const struct shown *s = view->shown; s < view->shown + view->count; s++) {
		const char *rest = path_within(path, s->source);

		if (rest ? !is_hidden(view, s, rest) : path_within(s->source, path) != NULL)
			return true;
	}
	return false;
}
