/* pip's files, as Python's configparser reads them. */
#include <string.h>

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct reading {
	json_t *settings, *section;
	json_t *value; /* of the last key, which a line that is indented further continues */
	size_t indent;
};

static void continue_value(json_t *value, const char *more)
{
	AUTO_FREE char *joined = format("%s%s%s", json_string_value(value),
					json_string_length(value) ? " " : "", more);

	json_string_set_nocheck(value, joined);
}

static bool read_section(struct reading *reading, char *line)
{
	char *end = strrchr(line, ']');

	if (!end)
		return false;
	*end = '\0';
	reading->section = json_object();
	reading->value = NULL;
	bytes_put(reading->settings, line + 1, reading->section);
	return true;
}

static bool read_line(struct reading *reading, char *line)
{
	size_t indent = strspn(line, " \t");
	char *key;

	line = trimmed(line);
	if (!*line || strchr("#;", *line))
		return true;
	if (reading->value && indent > reading->indent) {
		continue_value(reading->value, line);
		return true;
	}
	reading->indent = indent;
	if (*line == '[')
		return read_section(reading, line);
	key = strsep(&line, "=:");
	if (!line || !reading->section)
		return false;
	reading->value = json_string_nocheck(trimmed(line));
	bytes_put(reading->section, trimmed(key), reading->value);
	return true;
}

static json_t *read_ini(char *text)
{
	json_auto_t *settings = json_object();
	struct reading reading = { .settings = settings };

	for (char *line; (line = next_line(&text));)
		if (!read_line(&reading, line))
			return NULL;
	return json_incref(settings);
}

static void write_ini(struct buffer *text, json_t *settings)
{
	const char *name, *key;
	json_t *section, *value;

	json_object_foreach (settings, name, section) {
		buffer_format(text, "[%s]\n", name);
		json_object_foreach (section, key, value)
			buffer_format(text, "%s = %s\n", key, json_string_value(value));
	}
}

const struct format ini_format = { "a pip.conf", read_ini, write_ini };
