/*
 * Paths with wildcards, as `hide`, `protect` and `watch` take them. "*" stands for any part of one
 * name, a leading dot included. A name that is just "**" stands for any number of names, or none.
 * No other character is special.
 */
#ifndef SNUG_PATTERN_H
#define SNUG_PATTERN_H

#include "executor/lib/util/util.h"

bool is_pattern(const char *template);
/*
 * Like expand(), for the functions below. The result has a doubled slash before the first name with
 * a wildcard. What stands before that is literal, so a star in the target's own path is no
 * wildcard. A template without a wildcard gives a plain path, which matches itself.
 */
char *pattern_expand(const json_t *variables, const char *template);
/* The length of the literal directory that a pattern starts with; 0 for the root. */
size_t pattern_base_length(const char *pattern);

/* These three look at no file. `path` is absolute. */
bool pattern_matches(const char *pattern, const char *path);
/* Whether it matches `path` or a directory above it. */
bool pattern_covers(const char *pattern, const char *path);
/* Whether it could match something below `path`. */
bool pattern_leads_below(const char *pattern, const char *path);

/*
 * One walk through a directory of the host, for several patterns. It follows no link, and reads
 * only the directories in which something could match. A pattern is not tried below its own match.
 * Callbacks get `rest`, the path from that directory on: "/a/b", or "" for the directory itself.
 */
struct pattern_search {
	const json_t *patterns; /* an array */
	const json_t *names;	/* an array of the paths by which patterns may name the directory */
	/* `index` is the pattern's, and `type` a DT_ type. A match above the directory gives "". */
	void (*found)(struct pattern_search *search, size_t index, const char *rest, int type);
	/* Optional. Asked before a directory is entered, and after `found` for it. */
	bool (*skips)(struct pattern_search *search, const char *rest);
	/* A directory that could hold a match cannot be read, for the reason in errno. */
	void (*unreadable)(struct pattern_search *search, const char *rest);
	void *context;
};
/* `directory` is a path without links, and may be a file. If it is absent, nothing is found. */
void pattern_search(struct pattern_search *search, const char *directory);

/* A new object from each match on the host to its DT_ type. Adds to the set `unreadable`. */
json_t *pattern_find(const char *pattern, json_t *unreadable);

#endif
