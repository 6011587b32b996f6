/* The syntax of git-config(1). */
#include <string.h>

#include "executor/helpers/gitconfig/gitconfig.h"

static void write_quoted(struct buffer *text, const char *start, const char *end)
{
	buffer_add_text(text, "\"");
	for (const char *c = start; c < end; c++) {
		if (strchr("\"\\\n", *c))
			buffer_add_text(text, "\\");
		buffer_add(text, *c == '\n' ? "n" : c, 1);
	}
	buffer_add_text(text, "\"");
}

/* A key is SECTION.NAME or SECTION.SUBSECTION.NAME, and only its subsection is free text. */
void write_entry(struct buffer *text, const char *key, const char *value)
{
	const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.');

	if (!first_dot)
		return;
	buffer_format(text, "[%.*s", (int)(first_dot - key), key);
	if (first_dot != last_dot) {
		buffer_add_text(text, " ");
		write_quoted(text, first_dot + 1, last_dot);
	}
	buffer_format(text, "]\n\t%s", last_dot + 1);
	if (value) {
		buffer_add_text(text, " = ");
		write_quoted(text, value, value + strlen(value));
	}
	buffer_add_text(text, "\n");
}
