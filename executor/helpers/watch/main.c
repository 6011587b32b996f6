/* Says, when a run ends, which watched paths have changed. It prevents nothing. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/watch/watch.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/entries.h"

/* For each watched path, so that a flood below one cannot push another off the screen. */
enum { MAX_LINES = 10 };

struct watch {
	const char *target;
	json_t *named;	  /* the set of the plan's paths */
	json_t *settings; /* for each ".git" above some of those, the set of their rests */
	json_t *before;	  /* snapshots, by path */
	json_t *said;
	struct timespec began;
};

static void add_path(json_t *set, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	bytes_put(set, path, json_true());
	if (real && path_within(path, real) == NULL)
		bytes_put(set, real, json_true());
}

static void read_config(const struct service *service, struct watch *watch)
{
	json_t *template;
	size_t index;

	json_array_foreach (json_object_get(service->config, "paths"), index, template) {
		AUTO_FREE char *path = NULL;
		size_t length;

		if (!json_is_string(template))
			die("`paths` must list paths; compile the plan again");
		path = expand(service->variables, json_string_value(template));
		length = dot_git_length(path);
		add_path(watch->named, path);
		if (!length)
			continue;
		path[length] = '\0';
		if (!json_object_get(watch->settings, path))
			bytes_put(watch->settings, path, json_object());
		bytes_put(json_object_get(watch->settings, path), path + length + 1, json_true());
	}
}

/* What is watched in one git directory is watched in all of that repository's. */
static void add_repository(json_t *paths, const char *dot_git, json_t *rests)
{
	struct repository repository = { json_object(), json_object(), NULL };
	const char *directory, *rest;
	json_t *unused;

	repository_find(&repository, dot_git);
	json_object_update(paths, repository.pointers);
	json_object_foreach (repository.directories, directory, unused)
		json_object_foreach (rests, rest, unused) {
			AUTO_FREE char *path = format("%s/%s", directory, rest);

			add_path(paths, path);
		}
	json_decref(repository.directories);
	json_decref(repository.pointers);
	free(repository.unlisted);
}

static void begin(struct watch *watch)
{
	json_auto_t *paths = json_copy(watch->named);
	const char *path;
	json_t *value;

	json_object_foreach (watch->settings, path, value)
		add_repository(paths, path, value);
	json_object_foreach (paths, path, value)
		bytes_put(watch->before, path, snapshot_take(path, NULL));
	watch->began = file_time_now();
}

static void say(struct watch *watch, const char *path, const char *what)
{
	const char *rest = path_within(path, watch->target);

	if (!json_object_get(watch->said, path))
		warning("the watched path %s %s", rest && *rest ? rest + 1 : path, what);
	bytes_put(watch->said, path, json_true());
}

static const char *what_happened(const json_t *old, const json_t *new, bool was_seen)
{
	if (!was_seen)
		return "was written during the run; check it before the host uses it";
	if (!new)
		return "was removed during the run";
	return old ? "was changed during the run; check it before the host uses it"
		   : "was created during the run; check it before the host uses it";
}

/* git runs no hook that ends so, and makes a dozen of them with each repository. */
static bool is_sample(const char *path)
{
	return fnmatch("*/hooks/*.sample", path, 0) == 0;
}

static void compare(struct watch *watch, const char *top)
{
	json_t *before = json_object_get(watch->before, top);
	json_auto_t *after = snapshot_take(top, before ? NULL : &watch->began);
	json_auto_t *all = json_copy(after);
	AUTO_FREE const char **paths = NULL;
	size_t count = 0;

	json_object_update(all, before);
	paths = sorted_keys(all);
	for (const char **path = paths; *path; path++) {
		json_t *old = json_object_get(before, *path), *new = json_object_get(after, *path);

		if (!json_equal(old, new) && (before || !is_sample(*path)) && ++count <= MAX_LINES)
			say(watch, *path, what_happened(old, new, before));
	}
	if (count > MAX_LINES)
		warning("%zu more paths changed in %s", count - MAX_LINES, top);
}

static void add_nested(struct watch *watch, json_t *paths, const char *dot_git, json_t *rests)
{
	AUTO_FREE char *top = format("%.*s", (int)(strrchr(dot_git, '/') - dot_git), dot_git);
	json_auto_t *found = json_object(), *closed = json_object();
	const char *path;
	json_t *unused;

	find_nested(top, watch->began, found, closed);
	json_object_foreach (found, path, unused)
		add_repository(paths, path, rests);
	json_object_foreach (closed, path, unused)
		warning("%s changed during the run and cannot be searched; check it for a .git",
			path);
}

static void finish(struct watch *watch)
{
	json_auto_t *paths = json_copy(watch->before);
	AUTO_FREE const char **sorted = NULL;
	const char *path;
	json_t *value;

	json_object_foreach (watch->named, path, value)
		add_path(paths, path);
	json_object_foreach (watch->settings, path, value)
		add_nested(watch, paths, path, value);
	sorted = sorted_keys(paths);
	for (const char **each = sorted; *each; each++)
		compare(watch, *each);
}

int main(void)
{
	struct watch watch = { .named = json_object(),
			       .settings = json_object(),
			       .before = json_object(),
			       .said = json_object() };
	struct service service;
	const char *path;
	json_t *value;
	size_t index;

	service_open(&service);
	watch.target = variable(service.variables, "target");
	read_config(&service, &watch);
	json_array_foreach (service.writable, index, value)
		confine_allow_reading(json_string_value(value));
	json_object_foreach (watch.named, path, value)
		confine_allow_reading(path);
	confine(CONFINE_READ);
	begin(&watch);
	service_ready(&service);
	service_wait_for_end();
	program_name = "snug";
	finish(&watch);
	_exit(0);
}
