/* Lines of KEY=VALUE: Go's env file, and Java's properties. */
#include <string.h>

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static void write_pairs(struct buffer *text, json_t *settings)
{
	const char *key;
	json_t *value;

	json_object_foreach (settings, key, value)
		buffer_format(text, "%s=%s\n", key, json_string_value(value));
}

/* Go skips a line that does not start with a capital. */
static json_t *read_go_env(char *text)
{
	json_t *settings = json_object();

	for (char *line; (line = next_line(&text));) {
		const char *key = strsep(&line, "=");

		if (line && *key >= 'A' && *key <= 'Z')
			bytes_put(settings, key, json_string_nocheck(line));
	}
	return settings;
}

const struct format go_env_format = { "Go's settings", read_go_env, write_pairs };

static bool is_continued(const char *line)
{
	size_t length = strlen(line), kept = length;

	while (kept > 0 && line[kept - 1] == '\\')
		kept--;
	return (length - kept) % 2 == 1;
}

/* `line`, with the lines of *rest that its backslashes join to it. */
static char *join_lines(const char *line, char **rest)
{
	AUTO_BUFFER struct buffer whole = { 0 };

	for (; line; line = next_line(rest)) {
		line += strspn(line, " \t");
		buffer_add(&whole, line, strlen(line) - is_continued(line));
		if (!is_continued(line))
			break;
	}
	return format("%s", buffer_text(&whole));
}

/* Java writes a URL as https\://. Other escapes stay as they are, and are written back so. */
static json_t *read_value(char *value)
{
	char *end = value;

	for (const char *c = value; *c; c++) {
		if (*c == '\\' && c[1] && !strchr(":=", c[1]))
			*end++ = *c;
		c += *c == '\\' && c[1];
		*end++ = *c;
	}
	return json_stringn_nocheck(value, (size_t)(end - value));
}

static void read_property(json_t *settings, char *line)
{
	char *end = line, *value;

	while (*end && !strchr("=: \t", *end))
		end += *end == '\\' && end[1] ? 2 : 1;
	value = end + strspn(end, " \t");
	value += *value && strchr("=:", *value);
	value += strspn(value, " \t");
	*end = '\0';
	bytes_put(settings, line, read_value(value));
}

static json_t *read_properties(char *text)
{
	json_t *settings = json_object();

	for (char *line; (line = next_line(&text));) {
		AUTO_FREE char *whole = NULL;

		line += strspn(line, " \t");
		if (!*line || strchr("#!", *line))
			continue;
		whole = join_lines(line, &text);
		read_property(settings, whole);
	}
	return settings;
}

const struct format properties_format = { "a file of properties", read_properties, write_pairs };
