/*
 * podman writes "no limit" as the largest unsigned number, which jansson cannot hold. While a text
 * is a value here, a number that has no other use stands in for that one.
 */
#include <string.h>

#include "executor/helpers/containers/filter.h"

#define UNSIGNED_MAX "18446744073709551615"
#define STAND_IN "9223372036854775806"

_Static_assert(NO_LIMIT == 9223372036854775806, "STAND_IN spells NO_LIMIT");

/* The length of the string or the number at the start of `text`, or else 1. */
static size_t token_length(const char *text, size_t left)
{
	size_t length = 1;

	if (*text != '"') {
		length = strspn(text, "0123456789+-.eE");
		return length ? length : 1;
	}
	while (length < left && text[length] != '"')
		length += text[length] == '\\' ? 2 : 1;
	return length < left ? length + 1 : left;
}

/* `text` is followed by a NUL. */
static void replace_number(const char *text, size_t left, const char *from, const char *to,
			   struct buffer *out)
{
	for (size_t length; left > 0; text += length, left -= length) {
		length = token_length(text, left);
		if (length == strlen(from) && memcmp(text, from, length) == 0)
			buffer_add_text(out, to);
		else
			buffer_add(out, text, length);
	}
}

json_t *read_json(const struct buffer *body, size_t flags, json_error_t *error)
{
	AUTO_BUFFER struct buffer held = { 0 };

	replace_number(buffer_text(body), body->length, UNSIGNED_MAX, STAND_IN, &held);
	return json_loadb(buffer_text(&held), held.length, flags, error);
}

void write_json(struct buffer *body, const json_t *value)
{
	AUTO_FREE char *written = json_dumps(value, JSON_COMPACT);

	if (!written)
		die("out of memory");
	buffer_clear(body);
	replace_number(written, strlen(written), STAND_IN, UNSIGNED_MAX, body);
}
