#include "compiler/profile/map.h"

#include <stdlib.h>
#include <string.h>

static struct map_item *find(const struct map *map, const char *name, size_t length)
{
	const json_t *position = json_object_getn(map->index, name, length);

	return position ? &map->items[json_integer_value(position)] : NULL;
}

void *map_get_prefix(const struct map *map, const char *name, size_t length)
{
	const struct map_item *item = find(map, name, length);

	return item ? item->value : NULL;
}

void *map_get(const struct map *map, const char *name)
{
	return map_get_prefix(map, name, strlen(name));
}

void map_put(struct arena *arena, struct map *map, const char *name, void *value)
{
	struct map_item *item = find(map, name, strlen(name));

	if (item) {
		item->value = value;
		return;
	}
	/* The array doubles whenever its length reaches a power of two. */
	if (!map->items || (map->count & (map->count - 1)) == 0) {
		struct map_item *larger =
			arena_alloc(arena, (2 * map->count + 1) * sizeof(*larger));

		if (map->items)
			memcpy(larger, map->items, map->count * sizeof(*larger));
		map->items = larger;
	}
	map->index = map->index ? map->index : json_object();
	if (json_object_set_new_nocheck(map->index, name, json_integer((json_int_t)map->count)) < 0)
		die("out of memory");
	map->items[map->count++] = (struct map_item){ name, value };
}

static int compare_names(const void *left, const void *right)
{
	const struct map_item *a = left, *b = right;

	return strcmp(a->name, b->name);
}

void map_sort(struct map *map)
{
	if (map->count)
		qsort(map->items, map->count, sizeof(*map->items), compare_names);
	for (size_t i = 0; i < map->count; i++)
		json_integer_set(json_object_get(map->index, map->items[i].name), (json_int_t)i);
}
