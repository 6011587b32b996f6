/*
 * Records which hidden or protected paths are moved, removed or replaced during a run. A process in
 * a second mount namespace can do that wherever such a path lies in a writable or staged grant.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/findings/record.h"
#include "executor/lib/findings/serve.h"
#include "executor/lib/host/links.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/store/owner.h"
#include "executor/lib/store/workspace.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* A grant is {"root", "upper"}: its real path on the host, and its upper layer if it is staged. */
struct survey {
	const json_t *variables;
	json_t *by_at, *by_root; /* the writable and staged grants */
	json_t *places;		 /* as places_identify takes them */
};

static void note_grant(struct survey *survey, const json_t *entry)
{
	struct mount_entry mount = mount_decode(entry);
	AUTO_FREE char *at = NULL, *named = NULL, *root = NULL;
	json_t *grant;

	if (mount.kind != KIND_RW && mount.kind != KIND_STAGED)
		return;
	at = expand(survey->variables, mount.at);
	named = expand(survey->variables, mount.source ? mount.source : mount.at);
	root = realpath(named, NULL);
	if (!root)
		return;
	grant = json_object();
	bytes_put(grant, "root", json_string_nocheck(root));
	if (mount.kind == KIND_STAGED) {
		AUTO_FREE char *store = stage_store_path(survey->variables, entry);
		AUTO_FREE char *upper = format("%s/upper", store);

		bytes_put(grant, "upper", json_string_nocheck(upper));
	}
	bytes_put(survey->by_at, at, grant);
	bytes_put(survey->by_root, root, json_incref(grant));
}

/* The deepest of `grants` above `path`, or NULL. `rest` is the path from there on. */
static json_t *grant_above(const json_t *grants, const char *path, const char **rest)
{
	for (size_t end = strlen(path); end-- > 1;) {
		json_t *grant = path[end] == '/' ? json_object_getn(grants, path, end) : NULL;

		*rest = path + end;
		if (grant)
			return grant;
	}
	return NULL;
}

/* No sandbox can open a directory of root's. Any other may be yours, or a container's user's. */
static void refuse_if_unseen(const char *path, const char *kind)
{
	AUTO_FREE char *closed = format("%s", path);
	struct stat status = { 0 };

	while (lstat(closed, &status) < 0 && errno == EACCES)
		*strrchr(closed, '/') = '\0';
	if (strcmp(closed, path) != 0 && status.st_uid != 0)
		die("with nesting or containers, the sandbox could move the %s path %s unnoticed, as "
		    "%s is closed to you; open it with chmod, after `podman unshare` if a container's "
		    "user owns it",
		    kind, path, closed);
}

static void add_place(struct survey *survey, json_t *grant, const char *rest, const char *kind)
{
	AUTO_FREE char *path = format("%s%s", text(grant, "root"), rest);
	json_t *place = json_copy(grant);

	refuse_if_unseen(path, kind);
	bytes_put(place, "kind", json_string(kind));
	bytes_put(survey->places, path, place);
}

/* A link of the host's may lead into a grant, and snugx restricts the path where it ends. */
static void note_host_path(struct survey *survey, const char *path, const char *kind)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *rest;
	json_t *grant = real ? grant_above(survey->by_root, real, &rest) : NULL;

	if (grant)
		add_place(survey, grant, rest, kind);
}

/* Whether it keeps a path of the host from what a writable grant around it would allow. */
static bool narrows(struct mount_entry mount)
{
	if (mount.kind == KIND_RO || mount.kind == KIND_OVERLAY || mount.kind == KIND_STAGED)
		return !mount.source;
	return mount.kind == KIND_HIDE || mount.kind == KIND_PROTECT;
}

static void note_mount(struct survey *survey, struct mount_entry mount)
{
	const char *kind = mount.kind == KIND_HIDE ? "hidden" : "protected", *rest;
	AUTO_FREE char *at = NULL;
	json_t *grant;

	if (!narrows(mount))
		return;
	at = expand(survey->variables, mount.at);
	grant = grant_above(survey->by_at, at, &rest);
	if (grant)
		add_place(survey, grant, rest, kind);
	else
		note_host_path(survey, at, kind);
}

static void note_matches(struct survey *survey, const json_t *entry)
{
	AUTO_FREE char *pattern = NULL;
	json_auto_t *unreadable = json_object(), *matches = NULL;
	const char *path;
	json_t *type;

	/* The helper `match` refuses the launch for this. */
	if (!text(entry, "at"))
		return;
	pattern = pattern_expand(survey->variables, text(entry, "at"));
	matches = pattern_find(pattern, unreadable);
	/* `match` restricts all of a directory that it cannot search. */
	json_object_foreach (unreadable, path, type)
		bytes_put(matches, path, json_integer(DT_DIR));
	json_object_foreach (matches, path, type)
		if (json_integer_value(type) != DT_LNK)
			note_host_path(survey, path,
				       text_is(entry, "kind", "hide") ? "hidden" : "protected");
}

static void refuse_if_movable(const struct survey *survey, const char *path)
{
	const char *root;
	json_t *grant;

	json_object_foreach (survey->by_root, root, grant)
		if (!member(grant, "upper") && path_within(path, root))
			die("with nesting or containers, the sandbox could replace snug's own %s, "
			    "which lies in the writable %s; grant less of that directory, use "
			    "@target-review, or move it with XDG_CONFIG_HOME, XDG_STATE_HOME or "
			    "XDG_DATA_HOME",
			    path, root);
}

/* To notice a move would be too late: these hold the next run's profiles, keys and records. */
static void check_own_path(struct survey *survey, const char *template)
{
	AUTO_FREE char *path = expand(survey->variables, template);
	json_auto_t *links = json_object();
	AUTO_FREE char *real = follow_every_link(path, links);
	const char *link;
	json_t *unused;

	refuse_if_movable(survey, real ? real : path);
	json_object_foreach (links, link, unused)
		refuse_if_movable(survey, link);
	note_host_path(survey, path, "hidden");
}

static json_t *find_places(const struct service *service)
{
	json_auto_t *by_at = json_object(), *by_root = json_object();
	struct survey survey = { service->variables, by_at, by_root, json_object() };
	json_t *entry, *pattern;

	FOR_EACH (entry, member(service->plan, "mounts"))
		note_grant(&survey, entry);
	FOR_EACH (entry, member(service->plan, "mounts"))
		note_mount(&survey, mount_decode(entry));
	FOR_EACH (entry, member(service->plan, "services"))
		if (text_is(entry, "helper", "match"))
			FOR_EACH (pattern, member(member(entry, "config"), "patterns"))
				note_matches(&survey, pattern);
	FOR_EACH (entry, member(service->plan, "private"))
		check_own_path(&survey, json_string_value(entry));
	return survey.places;
}

int main(void)
{
	struct service service;
	const char *store;
	json_t *places;

	service_open(&service);
	places = find_places(&service);
	if (!json_object_size(places)) {
		confine(CONFINE_NOTHING);
		service_ready(&service);
		service_wait_for_end();
		_exit(0);
	}
	/* The upper layers lie in it, and only what exists can be kept readable. */
	store = variable(service.variables, "store");
	store_claim(service.variables);
	serve_subject(&service, MOVED_RECORDS,
		      json_pack("{so s[s]}", "places", places, "roots", store),
		      "no sandbox that is shown these files starts until you have put them right, "
		      "and run `snugc guard --accept`");
}
