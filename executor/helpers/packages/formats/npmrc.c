/* The lines of npm's .npmrc, and of Yarn 1's .yarnrc. */
#include <string.h>

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define LIST_MARK "[]"
#define NEEDS_QUOTES " \"'#;\\"

static bool is_quoted(const char *text, char quote)
{
	size_t length = strlen(text);

	return length >= 2 && text[0] == quote && text[length - 1] == quote;
}

/* Outside quotes, # and ; start a comment unless a backslash is before them. */
static json_t *read_word(char *text)
{
	json_t *quoted;
	char *end;

	text = trimmed(text);
	quoted = is_quoted(text, '"') ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
	if (quoted)
		return quoted;
	if (is_quoted(text, '\''))
		return json_stringn_nocheck(text + 1, strlen(text) - 2);
	end = text;
	for (const char *c = text; *c && !strchr("#;", *c); c++) {
		if (*c == '\\' && c[1] && strchr("#;\\", c[1]))
			c++;
		*end++ = *c;
	}
	*end = '\0';
	return json_string_nocheck(trimmed(text));
}

static void put_npm_setting(json_t *settings, const char *key, json_t *value)
{
	size_t length = strlen(key), mark = strlen(LIST_MARK);
	bool is_item = length > mark && strcmp(key + length - mark, LIST_MARK) == 0;
	AUTO_FREE char *name = format("%.*s", (int)(is_item ? length - mark : length), key);

	if (is_item && !json_is_array(member(settings, name)))
		bytes_put(settings, name, json_array());
	if (json_is_array(member(settings, name)))
		append(member(settings, name), value);
	else
		bytes_put(settings, name, value);
}

/* npm uses nothing that follows a [section]. A key with no value is true. */
static json_t *read_npmrc(char *text)
{
	json_t *settings = json_object();

	for (char *line; (line = next_line(&text)) && line[0] != '[';) {
		json_auto_t *key = read_word(strsep(&line, "="));

		if (json_string_length(key) > 0)
			put_npm_setting(settings, json_string_value(key),
					line ? read_word(line) : json_string("true"));
	}
	return settings;
}

static void add_npm_line(struct buffer *text, const char *key, const char *mark, json_t *value)
{
	buffer_format(text, "%s%s=", key, mark);
	if (strpbrk(json_string_value(value), NEEDS_QUOTES))
		add_json(text, value);
	else
		buffer_add_text(text, json_string_value(value));
	buffer_add_text(text, "\n");
}

static void write_npmrc(struct buffer *text, json_t *settings)
{
	json_t *value, *item;
	const char *key;

	json_object_foreach (settings, key, value) {
		if (json_is_string(value))
			add_npm_line(text, key, "", value);
		FOR_EACH (item, value)
			add_npm_line(text, key, LIST_MARK, item);
	}
}

const struct format npmrc_format = { "an .npmrc", read_npmrc, write_npmrc };

/* Takes one word off *line: a string in quotes, a boolean, a number, or else bare text. */
static json_t *read_yarn_word(char **line)
{
	char *start = *line + strspn(*line, " \t");
	size_t length = strcspn(start, " \t");
	json_error_t error;
	json_t *word;

	if (*start == '"') {
		word = json_loads(start, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
		*line = start + (word ? error.position : 0);
		return word;
	}
	*line = start + length;
	word = json_loadb(start, length, JSON_DECODE_ANY, NULL);
	if (json_is_boolean(word) || json_is_integer(word))
		return word;
	json_decref(word);
	return json_stringn_nocheck(start, length - (length > 0 && start[length - 1] == ':'));
}

/* An indented line is a member of a table, and only `env` is one. */
static json_t *read_yarnrc(char *text)
{
	json_auto_t *settings = json_object();

	for (char *line; (line = next_line(&text));) {
		json_auto_t *key = NULL;
		json_auto_t *value = NULL;

		if (!line[0] || strchr("# \t", line[0]))
			continue;
		key = read_yarn_word(&line);
		line += *line == ':';
		value = *line ? read_yarn_word(&line) : json_true();
		if (!json_is_string(key) || !value)
			return NULL;
		bytes_put(settings, json_string_value(key), json_incref(value));
	}
	return json_incref(settings);
}

static void write_yarnrc(struct buffer *text, json_t *settings)
{
	const char *key;
	json_t *value;

	json_object_foreach (settings, key, value) {
		json_auto_t *name = json_string(key);

		add_json(text, name);
		buffer_add_text(text, " ");
		add_json(text, value);
		buffer_add_text(text, "\n");
	}
}

const struct format yarnrc_format = { "a .yarnrc", read_yarnrc, write_yarnrc };
