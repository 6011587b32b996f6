/* The formats of files of settings. A tree is JSON, whose strings and keys may be any bytes. */
#ifndef SNUG_PACKAGES_FORMATS_H
#define SNUG_PACKAGES_FORMATS_H

#include "executor/lib/util/buffer.h"
#include "executor/lib/util/util.h"

#define MAX_DEPTH 32

struct format {
	const char *name;
	/* A new tree, or NULL if the text is malformed or nests past MAX_DEPTH. May change `text`.
	 */
	json_t *(*read)(char *text);
	/* Takes a part of what `read` made, in which each string and key is one line of UTF-8. */
	void (*write)(struct buffer *text, json_t *settings);
};

extern const struct format go_env_format, ini_format, npmrc_format, properties_format, toml_format,
	xml_format, yaml_format, yarnrc_format;

/* text.c. Cuts the white space off both ends, in place. */
char *trimmed(char *text);
/* Cuts the first line off *rest, and returns it without its end. NULL when none is left. */
char *next_line(char **rest);
/* Any value as JSON, on one line. */
void add_json(struct buffer *text, const json_t *value);

#endif
