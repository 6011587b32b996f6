/* Finds remote.*.url in a text with the syntax of git-config(1). Includes are not followed. */
#include <ctype.h>
#include <string.h>

#include "executor/helpers/gitconfig/glob.h"
#include "executor/helpers/gitconfig/remotes.h"
#include "executor/lib/util/buffer.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r"

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '.')
		length++;
	return length;
}

static bool name_is(const char *text, const char *name)
{
	return name_length(text) == strlen(name) && strncasecmp(text, name, strlen(name)) == 0;
}

/* Each function below returns where the text goes on, or NULL if it is malformed. */
static const char *skip_subsection(const char *text)
{
	if (*text++ != '"')
		return NULL;
	for (; *text != '"'; text++) {
		if (*text == '\\')
			text++;
		if (!*text || *text == '\n')
			return NULL;
	}
	return text + 1;
}

/* `text` follows the bracket. A remote is [remote "NAME"], or [remote.NAME] as it once was. */
static const char *read_section(const char *text, bool *is_remote)
{
	const char *rest = text + name_length(text);

	*is_remote = strncasecmp(text, "remote.", strlen("remote.")) == 0;
	if (strspn(rest, BLANKS) > 0) {
		*is_remote |= name_is(text, "remote");
		rest = skip_subsection(rest + strspn(rest, BLANKS));
	}
	return rest && *rest == ']' ? rest + 1 : NULL;
}

/* `text` follows the backslash. At the end of a line, that joins the next one to it. */
static const char *read_escape(const char *text, struct buffer *value)
{
	static const char letters[] = "ntb\\\"", meanings[] = "\n\t\b\\\"";
	const char *letter = strchr(letters, *text);

	if (!*text)
		return text;
	if (*text == '\n' || strncmp(text, "\r\n", 2) == 0)
		return strchr(text, '\n') + 1;
	if (!letter)
		return NULL;
	buffer_add(value, &meanings[letter - letters], 1);
	return text + 1;
}

static bool ends_value(char next, bool quoted)
{
	return !next || next == '\n' || (!quoted && (next == '#' || next == ';'));
}

/* Outside quotes, the blanks at both ends of a value are no part of it. */
static const char *read_value(const char *text, struct buffer *value)
{
	bool quoted = false;

	while (text && !ends_value(*text, quoted)) {
		size_t blanks = quoted ? 0 : strspn(text, BLANKS);

		if (blanks > 0) {
			if (value->length > 0 && !ends_value(text[blanks], quoted))
				buffer_add(value, text, blanks);
			text += blanks;
		} else if (*text == '"') {
			quoted = !quoted;
			text++;
		} else if (*text == '\\') {
			text = read_escape(text + 1, value);
		} else {
			buffer_add(value, text++, 1);
		}
	}
	return quoted ? NULL : text;
}

/* A key without a value leaves `value` empty. */
static const char *read_entry(const char *text, struct buffer *value)
{
	if (!isalpha((unsigned char)*text))
		return NULL;
	text += name_length(text);
	text += strspn(text, BLANKS);
	if (*text == '=')
		return read_value(text + 1, value);
	return !*text || *text == '\n' ? text : NULL;
}

bool config_has_remote(const char *config, const char *glob)
{
	const char *text = config;
	bool in_remote = false, found = false;

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		text += strlen(BYTE_ORDER_MARK);
	while (text && *text) {
		if (strchr(BLANKS "\n", *text)) {
			text++;
		} else if (*text == '#' || *text == ';') {
			text += strcspn(text, "\n");
		} else if (*text == '[') {
			text = read_section(text + 1, &in_remote);
		} else {
			AUTO_BUFFER struct buffer value = { 0 };
			bool is_url = in_remote && name_is(text, "url");

			text = read_entry(text, &value);
			found |= is_url && glob_matches(glob, buffer_text(&value), false);
		}
	}
	return text && found;
}
