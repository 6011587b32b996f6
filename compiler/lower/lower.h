/*
 * Lowering turns the resolved settings into the plan. Each feature reads its keys and adds
 * entries; what it adds must depend on nothing but the settings and, unless the plan is portable,
 * the host. Paths are templates.
 */
#ifndef SNUG_LOWER_H
#define SNUG_LOWER_H

#include "compiler/profile/compiler.h"

/* settings.c. A key's settings, each distinct value once, sorted; NULL if there is none. */
const struct setting *settings(struct compiler *c, const char *key);
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare. */
#define FOR_SETTINGS(item, c, key)                                                                 \
	for (const struct setting *item = settings(c, key); item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */
/* The first one's value if it is a string, or else NULL. */
const char *setting_text(struct compiler *c, const char *key);
/* Whether that string is among the key's values. */
const struct setting *setting_with(struct compiler *c, const char *key, const char *value);
/* The profiles that have the key, if only as an empty list; NULL if none has. */
json_t *askers(struct compiler *c, const char *key);
/* A new sorted array of the profiles in either, each of which may be NULL. */
json_t *from_union(const json_t *a, const json_t *b);
/* ["snug"] */
json_t *from_snug(void);

/* lower.c. Appends `entry` with its "from" to the plan's array of that name, and returns it. */
json_t *plan_add(struct compiler *c, const char *array, json_t *entry, json_t *from);
/* Has snugx refuse the machine's real root. `why` follows "cannot be enforced for root: ". */
void plan_refuse_root(struct compiler *c, const char *why, json_t *from);
/* Whether the plan may hold `what`, which only this host knows. If not, reports an error. */
bool may_pin(struct compiler *c, struct location at, const char *what);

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

/* In this order. The plan starts with "network" at mode "none", which lower_network may replace. */
void lower_base(struct compiler *c);
void lower_files(struct compiler *c);
void lower_review(struct compiler *c);
void lower_entries(struct compiler *c);
void lower_network(struct compiler *c);
void lower_ports(struct compiler *c); /* called by lower_network */
void lower_hosts(struct compiler *c);
void lower_git(struct compiler *c);
void lower_watch(struct compiler *c);
void lower_identity(struct compiler *c);
void lower_agents(struct compiler *c);
void lower_commands(struct compiler *c);
void lower_desktop(struct compiler *c);
void lower_devices(struct compiler *c); /* called by lower_desktop */
/* What the sandbox itself needs for an engine; lower_engine comes when its mounts are final. */
void lower_engine_client(struct compiler *c);
/* Hides the files that secrets come from, wherever a grant shows them. */
void hide_secret_files(struct compiler *c);
void lower_syscalls(struct compiler *c);
void lower_limits(struct compiler *c);
void lower_mounts(struct compiler *c);
void lower_environ(struct compiler *c);
void lower_engine(struct compiler *c);

/* syscalls.c. Whether the profiles leave a group, such as "nesting", allowed. */
bool syscalls_allowed(struct compiler *c, const char *group);
/* The plan's rules, or with `nesting` those for a program that must make namespaces. */
json_t *syscall_rules(struct compiler *c, bool nesting);

#endif
