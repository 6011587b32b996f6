/*
 * Profile keys and their types. Each feature has a table of its keys. Checking, merging, hints,
 * help and the schema all read those tables.
 */
#ifndef SNUG_KEYS_H
#define SNUG_KEYS_H

#include "compiler/profile/diag.h"
#include "compiler/profile/templates.h"

/* What a type's reader knows besides the value. */
struct checker {
	struct compiler *c;
	struct setting *setting; /* the one being read */
	json_t *declared;	 /* this profile's `environ.types` */
};

struct field {
	const char *name;
	const struct type *type;
	bool required, list;
};

struct type {
	const char *noun; /* "a path" */
	/* The value as JSON, or NULL after reporting what is wrong with it. */
	json_t *(*read)(struct checker *k, const struct toml_node *node, const struct type *type);
	const char *const *words;   /* for read_word, narrowest first; NULL ends them */
	const struct field *fields; /* for read_table; a NULL name ends them */
	int64_t least, most;	    /* for numbers */
	/* Its JSON Schema, if `words`, `fields` and `read_integer` do not apply. NULL: any string.
	 */
	const char *schema;
	bool names_host_file; /* so that `optional = true` applies */
	bool takes_wildcards;
};

/* clang-format off */
/* In a type: { "a display", WORDS("wayland", "x11") } */
#define WORDS(...) .read = read_word, .words = (const char *const[]){ __VA_ARGS__, NULL }
#define FIELDS(...) .read = read_table, .fields = (const struct field[]){ __VA_ARGS__, { 0 } }
/* clang-format on */

/* The schema of a string that matches a regular expression. */
#define MATCHING(expression) "{\"type\": \"string\", \"pattern\": \"" expression "\"}"
#define PATH_SCHEMA MATCHING("^(/|~(/|:|$)|[{](home|target|target_parent)[}])")

/* keys.c. A size is in bytes, and a duration in seconds. */
extern const struct type line_type, content_type, boolean_type, name_type, count_type, size_type,
	duration_type;
/* Templates: of any path, of one that the host must have, and of one that may have wildcards. */
extern const struct type path_type, host_path_type, path_pattern_type;

enum shape {
	SHAPE_ONE,
	SHAPE_LIST,
	SHAPE_LIST_OR_ALL, /* `true` stands for all that could be listed */
	SHAPE_NAMED,	   /* a table of NAME = value, where NAME is a variable's */
};

/* What happens when profiles differ. A boolean that is false says nothing. */
enum rule { RULE_UNION, RULE_AGREE, RULE_WIDEST, RULE_TIGHTEST };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table. */
struct key {
	const char *name; /* dotted: "limits.timeout" */
	enum shape shape;
	const struct type *type;
	enum rule rule;
	const char *summary;
};

/* A NULL name ends a table, and NULL ends the list of them, which is in features/table.c. */
extern const struct key *const key_tables[];
extern const struct key profile_keys[];

/* The key after that one in any table, or the first for NULL; NULL after the last. */
const struct key *key_next(const struct key *key);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is a name to declare. */
#define FOR_KEYS(item) for (const struct key *item = key_next(NULL); item; item = key_next(item))
const struct key *key_find(const char *name);

/* values.c */
typedef json_t *reader_function(struct checker *k, const struct toml_node *node,
				const struct type *type);
reader_function read_line;     /* a string with no control character */
reader_function read_content;  /* a string that may have newlines and tabs */
reader_function read_bool;     /* true or false */
reader_function read_word;     /* one of the type's words */
reader_function read_name;     /* letters, digits, "-" and "_" */
reader_function read_profile;  /* a profile's name */
reader_function read_integer;  /* within the type's bounds */
reader_function read_size;     /* bytes */
reader_function read_duration; /* seconds */
reader_function read_table;    /* an object of the fields that were given */
/* Of a time such as "90s", or -1. */
int64_t duration_seconds(const char *text);
/* Reports a mismatch unless the node has that TOML type. */
bool expect_type(struct checker *k, const struct toml_node *node, enum toml_type wanted,
		 const char *noun);
/* The node's text, or NULL after reporting that it is not a string of one line. */
const char *expect_line(struct checker *k, const struct toml_node *node, const char *noun);
bool is_profile_name(const char *name);
bool key_is(const struct toml_node *member, const char *name);

/* paths.c */
reader_function read_path;	   /* a template */
reader_function read_path_pattern; /* a template, with no "**" at its end */
reader_function read_system_path;  /* a path below /etc or /var, which may have wildcards */
reader_function read_bind;	   /* {"at": TEMPLATE}, and "source" if that differs */
reader_function read_link_target;  /* a template, which may be relative */
/* The template without any "**" at its end: a directory covers all that is in it. */
const char *without_final_stars(struct compiler *c, const char *template);
/* Free text as a template: {home}, {target} and {target_parent} expand, and other braces stay. */
const char *template_from_text(struct checker *k, const char *text);

/* optional.c. Marks the settings that the profile's `optional` lists, or with `all` stands for. */
void mark_optional(struct compiler *c, struct profile *profile, const struct toml_node *all);

/* schema.c. A new JSON Schema for a file of profiles. */
json_t *profile_schema(void);

/* check_environ.c */
reader_function read_variable_value; /* a template */
reader_function read_variable_flag;  /* true */
reader_function read_variable_list;  /* an array of templates */
reader_function read_variable_type;  /* "path" or "path-list" */
/* Reports a name that no variable may have, or that snug owns. */
bool check_variable_name(struct checker *k, const struct toml_node *node);

#endif
