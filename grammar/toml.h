/* TOML 1.1 as a tree in which every key and value remembers where it was written. */
#ifndef SNUG_TOML_H
#define SNUG_TOML_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "grammar/arena.h"

#define TOML_MAX_BYTES ((size_t)16 << 20)
#define TOML_MAX_DEPTH 128

struct location {
	const char *file;
	const char *text; /* start of the line, in NUL-terminated source */
	int line, column; /* from 1; columns count bytes */
};

enum toml_type {
	TOML_TABLE,
	TOML_ARRAY,
	TOML_STRING,
	TOML_INTEGER,
	TOML_FLOAT,
	TOML_BOOL,
	TOML_DATETIME,
	TOML_DATETIME_LOCAL,
	TOML_DATE_LOCAL,
	TOML_TIME_LOCAL,
};

/* Keys and strings are NUL-terminated UTF-8, and may also hold NUL: mind the lengths. */
struct toml_node {
	enum toml_type type;
	struct location at;
	/*
	 * Just past the value in the source. For the root and a table with a header, past its last
	 * pair or its header. NULL for a table that only other keys imply, and for [[an array]].
	 */
	const char *end;
	const char *key; /* NULL for the root and for an array's elements */
	size_t key_length;
	struct location key_at;
	const char *string; /* a string, or the text of a float, date or time */
	size_t length;
	int64_t integer;
	bool boolean;
	struct toml_node *first; /* a table's or an array's members, in source order */
	struct toml_node *next;
	size_t count;
};

struct toml_error {
	struct location at;
	const char *what;
	const char *hint;      /* or NULL */
	struct location other; /* the earlier definition in a conflict; line 0 if none */
};

/*
 * Returns the root table, or NULL with the first mistake in *error. The tree and the error live
 * in the arena and borrow `file` and `source`, which has a NUL at source[length].
 */
struct toml_node *toml_parse(struct arena *arena, const char *file, const char *source,
			     size_t length, struct toml_error *error);

/* A bound on the items of some lists together. Reading stops at the first item past it. */
struct toml_quota {
	const char *const *keys; /* of the lists that count, in any table; NULL ends them */
	size_t left;
	const char *what, *hint; /* for the error */
};

/* The same as toml_parse. `quota` may be NULL. */
struct toml_node *toml_parse_within(struct arena *arena, const char *file, const char *source,
				    size_t length, struct toml_quota *quota,
				    struct toml_error *error);

#endif
