#include "executor/lib/util/json.h"

#include <string.h>

json_t *member(const json_t *object, const char *key)
{
	return json_object_get(object, key);
}

const char *text(const json_t *object, const char *key)
{
	return json_string_value(member(object, key));
}

json_int_t number(const json_t *object, const char *key)
{
	return json_integer_value(member(object, key));
}

bool flag(const json_t *object, const char *key)
{
	return json_is_true(member(object, key));
}

bool text_is(const json_t *object, const char *key, const char *value)
{
	return text(object, key) && strcmp(text(object, key), value) == 0;
}

/* A set is an object whose keys, which may be any bytes, are its elements. */
void set_add(json_t *set, const char *key)
{
	if (json_object_set_new_nocheck(set, key, json_true()) < 0)
		die("out of memory");
}

void append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value) < 0)
		die("out of memory");
}

size_t index_of(const char *word, const char *const words[])
{
	size_t i = 0;

	while (words[i] && strcmp(words[i], word) != 0)
		i++;
	return i;
}
