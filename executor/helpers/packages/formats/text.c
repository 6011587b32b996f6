/* What the formats share. */
#include <ctype.h>
#include <string.h>

#include "executor/helpers/packages/formats/formats.h"

char *trimmed(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *next_line(char **rest)
{
	char *line = strsep(rest, "\n");
	size_t length = line ? strlen(line) : 0;

	if (length > 0 && line[length - 1] == '\r')
		line[length - 1] = '\0';
	return line;
}

void add_json(struct buffer *text, const json_t *value)
{
	AUTO_FREE char *json = json_dumps(value, JSON_ENCODE_ANY);

	if (!json)
		die("out of memory");
	buffer_add_text(text, json);
}
