/* The way in: limits, the byte order mark, and locations. */
#include <string.h>

#include "grammar/parse.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool parse_fail(struct parse *parse, struct location at, const char *what, const char *hint)
{
	*parse->error = (struct toml_error){ .at = at, .what = what, .hint = hint };
	return false;
}

const char *location_bytes(struct location at)
{
	return at.text + at.column - 1;
}

struct location location_after(struct location at, size_t length)
{
	const char *next = location_bytes(at);
	const char *end = next + length;

	while ((next = memchr(next, '\n', (size_t)(end - next)))) {
		at.text = ++next;
		at.line++;
	}
	at.column = (int)(end - at.text) + 1;
	return at;
}

struct toml_node *toml_parse(struct arena *arena, const char *file, const char *source,
			     size_t length, struct toml_error *error)
{
	return toml_parse_within(arena, file, source, length, NULL, error);
}

struct toml_node *toml_parse_within(struct arena *arena, const char *file, const char *source,
				    size_t length, struct toml_quota *quota,
				    struct toml_error *error)
{
	struct parse parse = {
		.arena = arena, .error = error, .quota = quota, .cursor = { file, source, 1, 1 }
	};
	size_t mark = strlen(BYTE_ORDER_MARK);
	bool parsed;

	if (length > TOML_MAX_BYTES) {
		parse.cursor.text = "";
		parse_fail(&parse, parse.cursor, "the file is larger than the limit of 16 MiB",
			   "split it into several files");
		return NULL;
	}
	if (strncmp(source, BYTE_ORDER_MARK, mark) == 0) {
		parse.cursor.text += mark;
		length -= mark;
	}
	if (!check_encoding(&parse, length))
		return NULL;
	tree_start(&parse);
	parsed = parse_document(&parse, length);
	index_free(&parse.index);
	return parsed ? tree_new_node(parse.root) : NULL;
}
