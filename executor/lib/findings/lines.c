#include "executor/lib/findings/lines.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static char *encode(const char *bytes)
{
	char *encoded = allocate(3 * strlen(bytes) + 1, 1), *out = encoded;

	for (const unsigned char *c = (const unsigned char *)bytes; *c; c++)
		if (*c == '%' || *c > '~')
			out += snprintf(out, sizeof("%XX"), "%%%02X", *c);
		else
			*out++ = (char)*c;
	return encoded;
}

static char *decode(const char *encoded)
{
	char *bytes = allocate(strlen(encoded) + 1, 1), *out = bytes;

	for (const char *c = encoded; *c; c++)
		if (*c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
			*out++ = (char)strtol((char[]){ c[1], c[2], '\0' }, NULL, 16);
			c += 2;
		} else {
			*out++ = *c;
		}
	return bytes;
}

/* A copy of `value` in which each string and key has gone through `convert`. */
static json_t *converted(json_t *value, char *(*convert)(const char *))
{
	json_t *copy, *item;
	const char *key;

	if (json_is_string(value)) {
		AUTO_FREE char *string = convert(json_string_value(value));

		return json_string_nocheck(string);
	}
	if (!json_is_array(value) && !json_is_object(value))
		return json_incref(value);
	copy = json_is_array(value) ? json_array() : json_object();
	FOR_EACH (item, value)
		append(copy, converted(item, convert));
	json_object_foreach (value, key, item) {
		AUTO_FREE char *name = convert(key);

		bytes_put(copy, name, converted(item, convert));
	}
	return copy;
}

/* Each line starts with its newline, which ends any unfinished line before it. */
bool lines_write(int fd, const json_t *objects)
{
	AUTO_FREE char *lines = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&lines, &length);
	json_t *object;

	FOR_EACH (object, objects) {
		json_auto_t *encoded = converted(object, encode);

		if (!out || fputc('\n', out) == EOF || json_dumpf(encoded, out, JSON_COMPACT) < 0)
			die("out of memory");
	}
	if (!out || fclose(out) != 0)
		die("out of memory");
	return write_all(fd, lines, length);
}

json_t *lines_read(int fd)
{
	size_t length;
	AUTO_FREE char *lines = fd < 0 ? NULL : read_all(fd, SIZE_MAX, &length);
	json_t *objects = lines ? json_array() : NULL;

	for (size_t start = 0, size; lines && start < length; start += size + 1) {
		json_auto_t *encoded = NULL;

		size = strcspn(lines + start, "\n");
		encoded = json_loadb(lines + start, size, 0, NULL);
		if (json_is_object(encoded))
			append(objects, converted(encoded, decode));
	}
	return objects;
}
