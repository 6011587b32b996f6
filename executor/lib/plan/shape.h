/* The one table of a plan's keys. check.c enforces it, and the plan's schema is made from it. */
#ifndef SNUG_PLAN_SHAPE_H
#define SNUG_PLAN_SHAPE_H

#include "executor/lib/util/util.h"

/* Each is a bit, so that a set of them is one number. */
enum plan_type {
	PLAN_STRING = 1 << 0,
	PLAN_TEMPLATE = 1 << 1,	 /* a string that names only variables that a launch binds */
	PLAN_PATH = 1 << 2,	 /* a template of an absolute path, with no . or .. in it */
	PLAN_DIRECTORY = 1 << 3, /* such a path or /, and no template */
	PLAN_PROGRAM = 1 << 4,	 /* the bare name of a helper */
	PLAN_PROVIDER = 1 << 5,	 /* the name of one of the plan's services */
	PLAN_NUMBER = 1 << 6,	 /* an integer from 0 */
	PLAN_BOOLEAN = 1 << 7,
	PLAN_CONFIG = 1 << 8, /* any object: a helper checks its own */
	/* The objects whose keys are in the table. */
	PLAN_WHOLE = 1 << 9,
	PLAN_PINNED = 1 << 10,
	PLAN_FORBIDDEN = 1 << 11,
	PLAN_SIGNATURE = 1 << 12,
	PLAN_SOCKET = 1 << 13,
	PLAN_NETWORK = 1 << 14,
	PLAN_REASON = 1 << 15,
	PLAN_SYSCTL = 1 << 16,
	PLAN_MOUNT = 1 << 17,
	PLAN_VARIABLE = 1 << 18,
	PLAN_RULE = 1 << 19,
	PLAN_LIMIT = 1 << 20,
	PLAN_SERVICE = 1 << 21,
	PLAN_ENGINE = 1 << 22,
};

struct plan_key {
	unsigned int of; /* the set of objects that have it */
	const char *name;
	enum plan_type type; /* of its value, or of each element of a list */
	bool required, list;
	const char *const *words; /* if not NULL, the only strings allowed, ending in NULL */
	json_int_t most;	  /* if not 0, the largest number allowed */
};

/* The last has no name. */
extern const struct plan_key plan_keys[];

#endif
