/* What a path or a program's name of the host comes to inside the sandbox that a plan describes. */
#ifndef SNUG_HOST_INSIDE_H
#define SNUG_HOST_INSIDE_H

#include "executor/lib/plan/entries.h"

/* These answers are for advice. They enforce nothing. */
struct inside {
	const json_t *plan, *variables;
	json_t *mounts; /* the plan's entries, by their paths on this host */
};

/* Borrows both arguments. */
struct inside inside_open(const json_t *plan, const json_t *variables);
void inside_close(struct inside *inside);

/* Whether a mount of the plan puts something else in the place of the host's file at its path. */
bool is_cover(const json_t *entry);
bool is_same_file(const char *one, const char *other);

/* The deepest mount at or above an absolute path, or NULL. Pins and `protect` do not count. */
const json_t *inside_mount(const struct inside *inside, const char *path);
/* The host's path for what an absolute path leads to inside; NULL if that is none of the host's. */
char *inside_to_host(const struct inside *inside, const char *path);
/* Whether an absolute path leads to the same file inside as on the host. */
bool inside_is_same(const struct inside *inside, const char *path);
/* The entry of the plan that gives this variable its value, or NULL. */
const json_t *inside_variable(const struct inside *inside, const char *name);

/* inside_programs.c. Where this process's PATH has `name`, or NULL. The caller's to free. */
char *program_on_host(const char *target, const char *name);
/* Whether a search of PATH inside, for the last name of the host's `program`, starts that one. */
bool starts_inside(const struct inside *inside, const char *program);
/*
 * Warns if `name` starts another program inside than on the host. The set `told` collects the
 * host's directories, so that each is spoken of once.
 */
void announce_other_program(const struct inside *inside, const char *name, json_t *told);

#endif
