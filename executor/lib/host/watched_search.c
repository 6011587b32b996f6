/* Walks a project for the watched paths that no name spells out: those of its repositories. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/repository.h"
#include "executor/lib/host/watched.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct search {
	struct watched *watched;
	struct repository repositories;
	json_t *dot_gits; /* each that was found, as it is spelled */
};

/* git takes any such directory for a repository, whatever its name. */
static bool is_git_directory(const json_t *entries)
{
	return member(entries, "HEAD") &&
	       (member(entries, "objects") || member(entries, "commondir"));
}

static json_t *list(struct watched *watched, const char *path)
{
	AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);
	json_t *entries = directory_entries(directory);

	if (!entries && errno != ENOENT && errno != ENOTDIR)
		set_add(watched->closed, path);
	return entries;
}

/* It enters .git too: git obeys a repository there, once the index lists it. */
static void walk(struct search *search, const char *directory)
{
	json_auto_t *entries = list(search->watched, directory);
	const char *name;
	json_t *type;

	if (is_git_directory(entries))
		repository_find(&search->repositories, directory);
	json_object_foreach (entries, name, type) {
		bool is_dot_git = strcasecmp(name, ".git") == 0;
		bool is_directory = json_integer_value(type) == DT_DIR;
		AUTO_FREE char *path =
			is_dot_git || is_directory ? format("%s/%s", directory, name) : NULL;

		if (is_dot_git) {
			repository_find(&search->repositories, path);
			set_add(search->dot_gits, path);
		}
		if (is_directory)
			walk(search, path);
	}
}

static void add_in_each(struct watched *watched, json_t *directories, json_t *rests)
{
	const char *directory, *rest;
	json_t *unused;

	json_object_foreach (directories, directory, unused)
		json_object_foreach (rests, rest, unused) {
			AUTO_FREE char *path = format("%s/%s", directory, rest);

			watched_add(watched, path);
		}
}

/* What is watched in the .git of `project` is watched in each git directory found from there. */
static void search_project(struct watched *watched, const char *project, json_t *rests)
{
	struct search search = { watched, { json_object(), json_object(), NULL }, json_object() };
	AUTO_FREE char *real = watched_resolve(watched, project);
	const char *path;
	json_t *unused;

	if (real && watched_may_read(watched, real))
		walk(&search, real);
	add_in_each(watched, search.repositories.directories, rests);
	add_in_each(watched, search.dot_gits, rests);
	json_object_foreach (search.repositories.pointers, path, unused)
		watched_add(watched, path);
	json_object_foreach (search.repositories.directories, path, unused)
		if (watched_may_read(watched, path))
			set_add(watched->git_directories, path);
	json_decref(search.repositories.directories);
	json_decref(search.repositories.pointers);
	free(search.repositories.unlisted);
	json_decref(search.dot_gits);
}

void watched_search(struct watched *watched, json_t *names)
{
	json_auto_t *projects = json_object();
	const char *name;
	json_t *value;

	json_object_foreach (names, name, value) {
		size_t length = dot_git_length(name);
		AUTO_FREE char *project = NULL;

		if (!length)
			continue;
		project = format("%.*s", (int)(length - strlen("/.git")), name);
		if (!member(projects, project))
			bytes_put(projects, project, json_object());
		set_add(member(projects, project), name + length + 1);
	}
	json_object_foreach (projects, name, value)
		search_project(watched, name, value);
}
