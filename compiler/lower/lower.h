/*
 * Lowering turns the resolved settings into the plan. Each feature reads its keys and adds
 * entries; what it adds must depend on nothing but the settings and, unless the plan is portable,
 * the host. Paths are templates.
 */
#ifndef SNUG_LOWER_H
#define SNUG_LOWER_H

#include "compiler/profile/diag.h"
#include "compiler/profile/settings.h"
#include "compiler/profile/templates.h"

typedef void lowering_step(struct compiler *c);
/* Every step, in order; NULL ends them. features/table.c has the list. */
extern lowering_step *const lowering_steps[];

/* lower.c. Makes c->plan: its frame, and then each step. */
void lower(struct compiler *c);
/* Appends `entry` with its "from" to the plan's array of that name, and returns it. */
json_t *plan_add(struct compiler *c, const char *array, json_t *entry, json_t *from);
/* Has snugx refuse the machine's real root. `why` follows "cannot be enforced for root: ". */
void plan_refuse_root(struct compiler *c, const char *why, json_t *from);

/* The "note" of a writable grant that no rename can replace. */
#define NOTE_SINGLE_FILE "a single file"

/* A mount that something asks for. grants.c decides between those that meet at one path. */
struct grant {
	const char *kind, *at;
	const char *source; /* for host content that is not at `at`, and a link's target */
	json_t *more;	    /* further members of the entry: "text", "service", "store", "note" */
	json_t *from;
	struct location where;
	bool optional;
	/* It gives way to any other entry at its path, and to a host directory that lacks it. */
	bool weak;
	struct grant *rival;
};

/* Copies the grant: grant_add(c, &(struct grant){ .kind = "ro", ... }). Adding twice is fine. */
void grant_add(struct compiler *c, const struct grant *grant);
/* The same for a profile's setting, which may not lie in what belongs to snug. */
void grant_setting(struct compiler *c, const struct setting *setting, struct grant grant);
/* Applies a `hide` or `protect` setting at `at`. With wildcards it goes to c->patterns instead. */
void restriction_add(struct compiler *c, const struct setting *setting, const char *kind,
		     const char *at);
/* Whether the host has the path as far as the name that holds `mark`, a pointer into `template`. */
bool exists_up_to(struct compiler *c, const char *template, const char *mark);
/* Reports a star in a grant's path, unless a file of the host has that very name. */
bool check_no_wildcard(struct compiler *c, const struct setting *setting, const char *template);
/* The deepest entry so far at or above `path`, pins aside; or NULL. */
const struct grant *grant_deciding(struct compiler *c, const char *path);
/* The same, looking through `protect`. */
const struct grant *grant_showing(struct compiler *c, const char *path);
bool grant_is(const struct grant *grant, const char *kind);
bool shows_host(const struct grant *grant);
/* {"size": BYTES}, for a tmpfs or an overlay. */
json_t *tmpfs_size(struct compiler *c);
/* The set of the target and the writable grants so far, as paths of this host. */
json_t *writable_paths(struct compiler *c);

/* environ.c. `entry` is {"value": TEMPLATE} or {"service": NAME}; see `weak` above. */
void variable_add(struct compiler *c, const char *name, json_t *entry, json_t *from, bool weak);

/* The steps that make the frame of every plan. */
lowering_step lower_base, lower_files, lower_entries, lower_installed, lower_system, lower_loopback,
	lower_syscalls, lower_limits, lower_mounts, lower_environ;

/* syscalls.c. Whether the profiles leave a group, such as "nesting", allowed. */
bool syscalls_allowed(struct compiler *c, const char *group);
/* The plan's rules, or with `nesting` those for a program that must make namespaces. */
json_t *syscall_rules(struct compiler *c, bool nesting);

#endif
