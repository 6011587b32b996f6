/* What a plan's entries mean. Each function takes an entry that plan_fault has passed. */
#ifndef SNUG_PLAN_ENTRIES_H
#define SNUG_PLAN_ENTRIES_H

#include "executor/lib/util/util.h"

/* In the order of precedence, which kind_outranks gives. */
enum mount_kind {
	KIND_DIR,
	KIND_TMPFS,
	KIND_CACHE,
	KIND_RO,
	KIND_RW,
	KIND_OVERLAY,
	KIND_STAGED,
	KIND_DEV,
	KIND_SHARED,
	KIND_PROC,
	KIND_DEVPTS,
	KIND_CGROUP,
	KIND_FILE,
	KIND_SYMLINK,
	KIND_PIN,
	KIND_PROTECT,
	KIND_HIDE,
};

enum limit_name {
	LIMIT_PROCESSES,
	LIMIT_ADDRESS_SPACE,
	LIMIT_CPU_TIME,
	LIMIT_FILE_SIZE,
	LIMIT_OPEN_FILES,
	LIMIT_TIMEOUT,
	LIMIT_GRACE,
};

/* Each list ends in NULL. The first two are in the order of their enums. */
extern const char *const mount_kind_names[], *const limit_names[], *const error_names[];

/* Paths are templates. Strings are borrowed from the plan, and NULL where it has none. */
struct mount_entry {
	enum mount_kind kind;
	const char *at, *source, *mode, *text, *template, *service, *store;
	json_int_t size;
	bool optional, no_links;
};

struct service_entry {
	const char *helper, *name, *when;
	json_t *listen;
};

struct mount_entry mount_decode(const json_t *entry);
struct service_entry service_decode(const json_t *entry);

enum mount_kind kind_named(const char *name);
bool kind_shows_host(enum mount_kind kind);
bool kind_restricts(enum mount_kind kind);
/*
 * The deepest mount decides a path. At one path, a restriction lies on top of whatever it
 * outranks. Two other kinds cannot both be there: the compiler keeps the one that outranks, and
 * snugx refuses a plan that has both.
 */
bool kind_outranks(enum mount_kind kind, enum mount_kind other);

#endif
