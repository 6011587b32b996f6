/* Short names for reading and building JSON whose shape has been checked. */
#ifndef SNUG_UTIL_JSON_H
#define SNUG_UTIL_JSON_H

#include "executor/lib/util/util.h"

/* Binds each element of a JSON array, which may be absent, to `item`. */
#define FOR_EACH(item, array)                                                                      \
	for (size_t item##_at = 0; ((item) = json_array_get(array, item##_at)); item##_at++)

/* A member that is absent reads as NULL, 0 or false. */
json_t *member(const json_t *object, const char *key);
const char *text(const json_t *object, const char *key);
json_int_t number(const json_t *object, const char *key);
bool flag(const json_t *object, const char *key);
bool text_is(const json_t *object, const char *key, const char *value);
void set_add(json_t *set, const char *key);
void append(json_t *array, json_t *value);
/* Where `word` stands in a list that ends in NULL, or else where that NULL does. */
size_t index_of(const char *word, const char *const words[]);

#endif
