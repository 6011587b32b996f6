/* What snug keeps on disk for each project, and what of that may go: the work of `snugc gc`. */
#ifndef SNUG_DISK_H
#define SNUG_DISK_H

#include "executor/lib/util/util.h"

enum state {
	STATE_PRESENT,
	STATE_IN_USE,
	STATE_GONE,
	STATE_ABSENT, /* its path leads nowhere now, but its disk may only be unmounted */
	STATE_UNREADABLE,
	STATE_UNKNOWN, /* the store does not say whose it is */
};

enum part_kind {
	PART_LAYERS,
	PART_CACHES,
	PART_HISTORY,
	PART_CONTAINERS,
	PART_CHANGES,
	PART_FINDINGS,
	PART_OTHER,
	PART_WORKTREE, /* this and the next lie outside the store */
	PART_SET_UP,
	PART_COUNT
};

struct part {
	bool exists;
	json_int_t bytes;
	bool removed;	    /* or, in a dry run, it would be */
	const char *reason; /* why it stays, although the project is gone; or NULL */
};

/* Projects and their strings are never freed: they last as long as the command. */
struct project {
	const char *target; /* NULL for STATE_UNKNOWN */
	const char *store;  /* NULL if it has none */
	const char *disk; /* as disk_of gave it during the last run; NULL if no run wrote it down */
	const char *set_up;   /* the file, or NULL */
	const char *worktree; /* the link that says whose worktree it was, or NULL */
	enum state state;
	bool is_given_up; /* the user has said that it is gone for good */
	struct part parts[PART_COUNT];
};

struct projects {
	struct project *items; /* by path, with the unknown ones last */
	size_t count;
};

/* find.c. Leaves the sizes at 0. */
void projects_find(struct projects *projects, const json_t *variables);
/* A new array: the path of each workspace in a store. */
json_t *store_workspaces(const char *store);
/* A new array: the path of each entry of `directory`/`name`, which may be absent. */
json_t *paths_in(const char *directory, const char *name);

/* gone.c. Never STATE_IN_USE. */
enum state project_state(const struct project *project);

/* parts.c */
/* The part to which an entry of a store belongs. PART_COUNT for the record of its owner. */
enum part_kind part_of_entry(const char *name);
void projects_measure(struct projects *projects, const json_t *variables);

/* collect.c */
/* Whether a run holds the store's lock. */
bool store_is_claimed(const char *store);
/* Removes what need not stay of a project that is gone. False if some of that is still there. */
bool project_collect(struct project *project, bool dry_run);
/* The same for the kept layers of any project. */
bool project_drop_layers(struct project *project, bool dry_run);

/* print.c */
void projects_print(const struct projects *projects, bool dry_run);
/* As schema/gc.schema.json describes it. */
json_t *projects_json(const struct projects *projects, bool dry_run);

#endif
