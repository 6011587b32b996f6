/*
 * Finds a value's place in JSON text. A JSON library would give no place, and would write the
 * numbers and escapes of the rest anew. Whether the text is valid is the server's to judge.
 */
#include <ctype.h>
#include <string.h>

#include "executor/helpers/lsp/lsp.h"

static bool starts_with_one_of(struct reader text, const char *set)
{
	return text.left > 0 && *text.next && strchr(set, *text.next);
}

static void advance(struct reader *text)
{
	if (text->left > 0)
		*text = (struct reader){ text->next + 1, text->left - 1 };
}

static void skip_space(struct reader *text)
{
	while (starts_with_one_of(*text, " \t\r\n"))
		advance(text);
}

static bool take_mark(struct reader *text, const char *mark)
{
	skip_space(text);
	if (!starts_with_one_of(*text, mark))
		return false;
	advance(text);
	return true;
}

static void skip_string(struct reader *text)
{
	for (advance(text); text->left > 0 && *text->next != '"'; advance(text))
		if (*text->next == '\\')
			advance(text);
	advance(text);
}

static struct reader take_value(struct reader *text)
{
	struct reader start;
	size_t depth = 0;

	skip_space(text);
	start = *text;
	while (text->left > 0 && (depth > 0 || !starts_with_one_of(*text, ",:]} \t\r\n"))) {
		if (*text->next == '"') {
			skip_string(text);
			continue;
		}
		if (starts_with_one_of(*text, "[{"))
			depth++;
		else if (starts_with_one_of(*text, "]}"))
			depth--;
		advance(text);
	}
	return (struct reader){ start.next, start.left - text->left };
}

/* Empty if there is no such member. `key` has its quotes. */
static struct reader member_of(struct reader object, const char *key)
{
	for (const char *mark = "{"; take_mark(&object, mark); mark = ",") {
		struct reader name = take_value(&object), value;

		if (!take_mark(&object, ":"))
			break;
		value = take_value(&object);
		if (reader_is(name, key))
			return value;
	}
	return (struct reader){ object.next, 0 };
}

bool find_process_id(struct reader body, struct reader *number)
{
	if (!reader_is(member_of(body, "\"method\""), "\"initialize\""))
		return false;
	*number = member_of(member_of(body, "\"params\""), "\"processId\"");
	return number->left > 0 && isdigit(*number->next);
}
