/* Pointers by name. A map starts as { 0 }, and keeps the order in which names were added. */
#ifndef SNUG_MAP_H
#define SNUG_MAP_H

#include "executor/lib/util/util.h"
#include "grammar/arena.h"

struct map_item {
	const char *name;
	void *value;
};

struct map {
	struct map_item *items;
	size_t count;
	json_t *index;
};

/* NULL if there is no such name. */
void *map_get(const struct map *map, const char *name);
void *map_get_prefix(const struct map *map, const char *name, size_t length);
/* Borrows `name`, and replaces an earlier value. */
void map_put(struct arena *arena, struct map *map, const char *name, void *value);
/* Puts the items in the order of their names. */
void map_sort(struct map *map);

#endif
