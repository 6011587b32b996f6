/* What the scanner, the parser and their helpers share while they read one document. */
#ifndef SNUG_PARSE_H
#define SNUG_PARSE_H

#include "grammar/toml.h"

/* A key, or a value that is neither a table nor an array, decoded. */
struct token {
	enum toml_type type;
	struct location at;
	const char *end;
	const char *string;
	size_t length;
	int64_t integer;
	bool boolean;
};

/* A table or an array that is being built. */
struct container;

/* Where a key leads: its last part, and the table that the parts before it name. */
struct place {
	struct container *table;
	struct token key;
};

/* Finds a member by its table and its key, in constant time. */
struct key_index {
	struct key_slot *slots;
	size_t capacity, used;
};

struct parse {
	struct arena *arena;
	struct toml_error *error;
	struct toml_quota *quota; /* or NULL */
	struct location cursor;	  /* of the first byte that has not been scanned */
	struct container *root;
	struct container *open; /* the innermost table or array that takes members */
	struct place pending;	/* the key whose value comes next, unless `open` is an array */
	struct key_index index;
	/* The scanner's open "[" and "{". It may be one ahead of the tree's limit. */
	char brackets[TOML_MAX_DEPTH + 1];
	size_t bracket_count;
};

/* All that follow record the mistake and return false or NULL when they fail. */

/* toml.c */
bool parse_fail(struct parse *parse, struct location at, const char *what, const char *hint);
/* The location `length` bytes after `at`. */
struct location location_after(struct location at, size_t length);
/* The byte of the source that `at` names. */
const char *location_bytes(struct location at);

/* scanner.l. Scans and parses `length` bytes from the cursor on. */
bool parse_document(struct parse *parse, size_t length);

/* encoding.c. Accepts UTF-8 without control characters, `length` bytes from the cursor on. */
bool check_encoding(struct parse *parse, size_t length);

/* Each decodes the `length` bytes at token->at, whose shape the scanner has matched. */
bool decode_string(struct parse *parse, struct token *token, size_t length); /* strings.c */
bool decode_integer(struct parse *parse, struct token *token, size_t length,
		    int base); /* scalars.c */
bool decode_float(struct parse *parse, struct token *token, size_t length);
bool decode_time(struct parse *parse, struct token *token, size_t length, enum toml_type type);

/* index.c. Both are about the members of `table`; a key is added only if it was not found. */
struct toml_node *index_find(const struct key_index *index, const struct container *table,
			     const struct token *key);
void index_add(struct key_index *index, const struct container *table, struct toml_node *member);
void index_free(struct key_index *index);

/* tree.c */
void tree_start(struct parse *parse);
struct toml_node *tree_new_node(struct container *container);
/* The table that a part before a dot names, in a pair's key and in a header. */
struct container *tree_enter_dotted(struct parse *parse, const struct place *place);
struct container *tree_enter_header(struct parse *parse, const struct place *place);
/* [header] and [[header]]: what they name becomes the open table. */
bool tree_open_table(struct parse *parse, const struct place *place);
bool tree_open_table_in_array(struct parse *parse, const struct place *place);
/* "key =". */
bool tree_expect_value(struct parse *parse, const struct place *place);
bool tree_add_scalar(struct parse *parse, const struct token *value);
/* Adds an array or an inline table, which is open until tree_close_value. */
bool tree_open_value(struct parse *parse, enum toml_type type, struct location at);
void tree_close_value(struct parse *parse, struct location bracket);

/* mistakes.c. What the grammar would have accepted where it met something else. */
enum expectation {
	EXPECT_STATEMENT,
	EXPECT_KEY,
	EXPECT_EQUALS,
	EXPECT_VALUE,
	EXPECT_LINE_END,
	EXPECT_HEADER_END,
	EXPECT_ARRAY_HEADER_END,
	EXPECT_ARRAY_END,
	EXPECT_TABLE_END,
};
void explain_syntax_error(struct parse *parse, struct location at, enum expectation expected);

#endif
