/*
 * Walks a project for the watched paths that no name spells out: those of its repositories,
 * and the matches of patterns.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/pattern.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/host/watched.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct search {
	struct watched *watched;
	json_t *patterns; /* those to try in this walk */
	bool wants_repositories;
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

static void add_if_matching(struct watched *watched, const json_t *pattern, const char *directory,
			    const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *whole = format("%s%s", path, text(pattern, "tail"));

	if (pattern_matches(text(pattern, "head"), path))
		watched_add(watched, whole);
}

static void add_matches(struct search *search, const char *directory, json_t *entries)
{
	json_t *pattern, *unused;
	const char *name;

	FOR_EACH (pattern, search->patterns) {
		const char *last = basename(text(pattern, "head"));

		if (is_pattern(last))
			json_object_foreach (entries, name, unused)
				add_if_matching(search->watched, pattern, directory, name);
		else if (member(entries, last))
			add_if_matching(search->watched, pattern, directory, last);
	}
}

static bool is_worth_entering(const struct search *search, const char *path)
{
	json_t *pattern;

	if (search->wants_repositories)
		return true;
	FOR_EACH (pattern, search->patterns)
		if (pattern_leads_below(text(pattern, "head"), path))
			return true;
	return false;
}

/* It enters .git too: git obeys a repository there, once the index lists it. */
static void walk(struct search *search, const char *directory)
{
	json_auto_t *entries = list(search->watched, *directory ? directory : "/");
	const char *name;
	json_t *type;

	add_matches(search, directory, entries);
	if (search->wants_repositories && *directory && is_git_directory(entries))
		repository_find(&search->repositories, directory);
	json_object_foreach (entries, name, type) {
		bool is_dot_git = search->wants_repositories && strcasecmp(name, ".git") == 0;
		bool is_directory = json_integer_value(type) == DT_DIR;
		AUTO_FREE char *path =
			is_dot_git || is_directory ? format("%s/%s", directory, name) : NULL;

		if (is_dot_git) {
			repository_find(&search->repositories, path);
			set_add(search->dot_gits, path);
		}
		if (is_directory && is_worth_entering(search, path))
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

/* What is watched in a project's own .git is watched in each git directory found from there. */
static void search_from(struct watched *watched, const char *top, const json_t *wanted)
{
	json_t *rests = member(wanted, "rests"), *unused;
	struct search search = { .watched = watched,
				 .patterns = member(wanted, "patterns"),
				 .wants_repositories = json_object_size(rests) > 0,
				 .repositories = { json_object(), json_object(), NULL },
				 .dot_gits = json_object() };
	const char *path;

	if (watched_may_read(watched, top))
		walk(&search, strcmp(top, "/") == 0 ? "" : top);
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

/*
 * The walk follows no link, so it looks only for a pattern's head: up to its last wildcard, and
 * one name more after "**". The tail is an ordinary path from there, whose links are followed.
 */
static json_t *split_pattern(const char *top, const char *wild)
{
	const char *star = strrchr(wild, '*'), *tail = strchrnul(star, '/');
	bool any_depth = *tail && star[-1] == '*' && star[-2] == '/';
	AUTO_FREE char *whole = format("%s%s", top, wild), *head = NULL;
	json_t *pattern = json_object();

	tail = any_depth ? strchrnul(tail + 1, '/') : tail;
	head = format("%s%.*s", top, (int)(tail - wild), wild);
	bytes_put(pattern, "whole", json_string_nocheck(whole));
	bytes_put(pattern, "head", json_string_nocheck(head));
	bytes_put(pattern, "tail", json_string_nocheck(tail));
	return pattern;
}

/* Notes in `tops` the directory from which `name` needs a walk, if it does. */
static void plan_walk(struct watched *watched, const char *name, json_t *tops)
{
	size_t base = pattern_base_length(name), dot_git = dot_git_length(name);
	AUTO_FREE char *named = NULL, *top = NULL;
	json_t *pattern;

	if (!name[base] && !dot_git)
		return;
	named = format("%.*s/", (int)(name[base] ? base : dot_git - strlen("/.git")), name);
	top = watched_resolve(watched, named);
	if (!top)
		return;
	if (!member(tops, top))
		bytes_put(tops, top, json_pack("{s{} s[]}", "rests", "patterns"));
	if (!name[base]) {
		set_add(member(member(tops, top), "rests"), name + dot_git + 1);
		return;
	}
	pattern = split_pattern(strcmp(top, "/") == 0 ? "" : top, name + base);
	append(member(member(tops, top), "patterns"), pattern);
	append(watched->patterns, json_incref(pattern));
}

void watched_search(struct watched *watched, json_t *names)
{
	json_auto_t *tops = json_object();
	const char *name;
	json_t *value;

	json_object_foreach (names, name, value)
		plan_walk(watched, name, tops);
	json_object_foreach (tops, name, value)
		search_from(watched, name, value);
}
