/*
 * A pattern is matched one name at a time. Since "**" may or may not take a name, a match in
 * progress is a set of positions in the pattern, which keeps the work linear in the path.
 */
#include "executor/lib/host/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

#define AUTO_POSITIONS __attribute__((cleanup(positions_free)))

struct position {
	size_t index;	  /* which pattern */
	const char *name; /* the next name in it; "" once all have matched */
	bool literal;	  /* that name stands before the doubled slash */
};

/* Those of one pattern stand together. */
struct positions {
	struct position *items;
	size_t count, capacity;
};

bool is_pattern(const char *template)
{
	return strchr(template, '*');
}

char *pattern_expand(const json_t *variables, const char *template)
{
	const char *star = strchr(template, '*');
	const char *wild = star ? memrchr(template, '/', (size_t)(star - template)) : NULL;
	size_t length = wild ? (size_t)(wild - template) : strlen(template);
	AUTO_FREE char *head = format("%.*s", (int)length, template);
	AUTO_FREE char *base = expand(variables, head);
	AUTO_FREE char *tail = expand(variables, template + length);
	char *end = base;

	/* A home of "/" leaves a slash too many. */
	for (const char *c = base; *c; c++)
		if (*c != '/' || (c[1] != '/' && (c[1] || (c == base && !wild))))
			*end++ = *c;
	*end = '\0';
	return format("%s%s%s", base, wild ? "/" : "", tail);
}

size_t pattern_base_length(const char *pattern)
{
	const char *doubled = strstr(pattern, "//");

	return doubled ? (size_t)(doubled - pattern) : strlen(pattern);
}

static size_t name_length(const char *name)
{
	return strcspn(name, "/");
}

static bool is_any_depth(struct position at)
{
	return !at.literal && name_length(at.name) == 2 && strncmp(at.name, "**", 2) == 0;
}

static bool has_wildcard(struct position at)
{
	return !at.literal && memchr(at.name, '*', name_length(at.name));
}

/* Both end at a slash or a NUL. Only the latest star is ever tried again. */
static bool name_matches(struct position at, const char *name)
{
	const char *wanted = at.name, *after_star = NULL, *resume = NULL;

	while (*name && *name != '/') {
		if (*wanted == '*' && !at.literal) {
			after_star = ++wanted;
			resume = name;
		} else if (*wanted == *name) {
			wanted++;
			name++;
		} else if (after_star) {
			wanted = after_star;
			name = ++resume;
		} else {
			return false;
		}
	}
	if (!at.literal)
		wanted += strspn(wanted, "*");
	return name_length(wanted) == 0;
}

static struct position after_name(struct position at)
{
	const char *end = at.name + name_length(at.name);
	size_t slashes = strspn(end, "/");

	return (struct position){ at.index, end + slashes, at.literal && slashes < 2 };
}

static void positions_free(struct positions *set)
{
	free(set->items);
}

static void positions_add(struct positions *set, struct position at)
{
	for (size_t i = set->count; i > 0 && set->items[i - 1].index == at.index; i--)
		if (set->items[i - 1].name == at.name)
			return;
	if (set->count == set->capacity) {
		set->capacity = 2 * set->capacity + 4;
		set->items = reallocarray(set->items, set->capacity, sizeof(at));
		if (!set->items)
			die("out of memory");
	}
	set->items[set->count++] = at;
	if (is_any_depth(at))
		positions_add(set, after_name(at));
}

static void positions_start(struct positions *set, size_t index, const char *pattern)
{
	positions_add(set, after_name((struct position){ index, pattern, true }));
}

/* Fills `next` with where `set` stands after one more name. */
static void positions_step(const struct positions *set, const char *name, struct positions *next)
{
	next->count = 0;
	for (size_t i = 0; i < set->count; i++)
		if (is_any_depth(set->items[i]))
			positions_add(next, set->items[i]);
		else if (*set->items[i].name && name_matches(set->items[i], name))
			positions_add(next, after_name(set->items[i]));
}

static const struct position *first_complete(const struct positions *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (!*set->items[i].name)
			return &set->items[i];
	return NULL;
}

/* Where a pattern stands after `path`; with `stop_at_match`, after the first part that matches. */
static struct positions follow_path(size_t index, const char *pattern, const char *path,
				    bool stop_at_match)
{
	AUTO_POSITIONS struct positions spare = { 0 };
	struct positions set = { 0 };

	positions_start(&set, index, pattern);
	while (*(path += strspn(path, "/")) && !(stop_at_match && first_complete(&set))) {
		struct positions before = set;

		positions_step(&before, path, &spare);
		set = spare;
		spare = before;
		path += name_length(path);
	}
	return set;
}

bool pattern_matches(const char *pattern, const char *path)
{
	AUTO_POSITIONS struct positions set = follow_path(0, pattern, path, false);

	return first_complete(&set);
}

bool pattern_covers(const char *pattern, const char *path)
{
	AUTO_POSITIONS struct positions set = follow_path(0, pattern, path, true);

	return first_complete(&set);
}

bool pattern_leads_below(const char *pattern, const char *path)
{
	AUTO_POSITIONS struct positions set = follow_path(0, pattern, path, false);

	return set.count > (first_complete(&set) ? 1 : 0);
}

/* Reports each pattern that is complete, and takes all of its positions out of the set. */
static void report_matches(struct pattern_search *search, struct positions *set, const char *rest,
			   int type)
{
	for (const struct position *complete; (complete = first_complete(set));) {
		size_t index = complete->index, kept = 0;

		for (size_t i = 0; i < set->count; i++)
			if (set->items[i].index != index)
				set->items[kept++] = set->items[i];
		set->count = kept;
		search->found(search, index, rest, type);
	}
}

/* The entries that could match. Without a wildcard the directory need not be listed. */
static json_t *candidates(int directory, const struct positions *set)
{
	json_auto_t *entries = NULL;
	struct stat status;

	for (size_t i = 0; i < set->count; i++)
		if (has_wildcard(set->items[i]))
			return directory_entries(directory);
	entries = json_object();
	for (size_t i = 0; i < set->count; i++) {
		const char *wanted = set->items[i].name;
		AUTO_FREE char *name = format("%.*s", (int)name_length(wanted), wanted);

		if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
			bytes_put(entries, name, json_integer(IFTODT(status.st_mode)));
		else if (errno != ENOENT && errno != ENAMETOOLONG)
			return NULL;
	}
	return json_incref(entries);
}

static void search_directory(struct pattern_search *search, int directory, const char *rest,
			     const struct positions *set);

static void enter(struct pattern_search *search, int parent, const char *name, const char *rest,
		  const struct positions *set)
{
	AUTO_CLOSE int directory = -1;

	if (search->skips && search->skips(search, rest))
		return;
	errno = ENAMETOOLONG;
	if (strlen(rest) < PATH_MAX)
		directory = openat(parent, name, DIRECTORY_FLAGS | O_PATH);
	if (directory >= 0)
		search_directory(search, directory, rest, set);
	else if (errno != ENOENT && errno != ENOTDIR)
		search->unreadable(search, rest);
}

static void search_directory(struct pattern_search *search, int directory, const char *rest,
			     const struct positions *set)
{
	json_auto_t *entries = candidates(directory, set);
	AUTO_POSITIONS struct positions next = { 0 };
	const char *name;
	json_t *value;

	if (!entries && errno != ENOENT)
		search->unreadable(search, rest);
	json_object_foreach (entries, name, value) {
		int type = (int)json_integer_value(value);
		AUTO_FREE char *path = NULL;

		positions_step(set, name, &next);
		if (type != DT_DIR && !first_complete(&next))
			continue;
		path = format("%s/%s", rest, name);
		report_matches(search, &next, path, type);
		if (type == DT_DIR && next.count > 0)
			enter(search, directory, name, path, &next);
	}
}

void pattern_search(struct pattern_search *search, const char *directory)
{
	AUTO_POSITIONS struct positions set = { 0 };
	AUTO_CLOSE int fd = -1;
	json_t *pattern, *name;
	struct stat status;
	size_t index, unused;

	json_array_foreach (search->patterns, index, pattern)
		json_array_foreach (search->names, unused, name) {
			AUTO_POSITIONS struct positions here = follow_path(
				index, json_string_value(pattern), json_string_value(name), true);

			for (size_t i = 0; i < here.count; i++)
				positions_add(&set, here.items[i]);
		}
	if (set.count == 0)
		return;
	fd = open(directory, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status) < 0) {
		if (errno != ENOENT && errno != ENOTDIR)
			search->unreadable(search, "");
		return;
	}
	report_matches(search, &set, "", IFTODT(status.st_mode));
	if (S_ISDIR(status.st_mode) && set.count > 0)
		search_directory(search, fd, "", &set);
}

struct findings {
	json_t *found, *unreadable;
};

static void note_found(struct pattern_search *search, size_t index, const char *rest, int type)
{
	const struct findings *findings = search->context;

	(void)index;
	bytes_put(findings->found, *rest ? rest : "/", json_integer(type));
}

static void note_unreadable(struct pattern_search *search, const char *rest)
{
	const struct findings *findings = search->context;

	bytes_put(findings->unreadable, *rest ? rest : "/", json_integer(errno));
}

json_t *pattern_find(const char *pattern, json_t *unreadable)
{
	json_auto_t *patterns = json_pack("[o]", json_string_nocheck(pattern));
	json_auto_t *names = json_pack("[s]", "/");
	struct findings findings = { json_object(), unreadable };
	struct pattern_search search = { patterns, names, note_found, .unreadable = note_unreadable,
					 .context = &findings };

	pattern_search(&search, "/");
	return findings.found;
}
