/* One open-addressed hash table for the keys of every table in a document. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/util.h"
#include "grammar/parse.h"

struct key_slot {
	const struct container *table;
	struct toml_node *member; /* NULL if the slot is free */
};

/* The table's address is the seed, which a document that seeks collisions cannot predict. */
static size_t hash(const struct container *table, const char *key, size_t length)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	uint64_t state = (uintptr_t)table * odd;

	for (size_t i = 0; i < length; i++)
		state = (state ^ state >> 32 ^ (unsigned char)key[i]) * odd;
	return (size_t)(state >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct key_slot *probe(const struct key_index *index, const struct container *table,
			      const char *key, size_t length)
{
	for (size_t i = hash(table, key, length);; i++) {
		struct key_slot *slot = &index->slots[i & (index->capacity - 1)];

		if (!slot->member || (slot->table == table && slot->member->key_length == length &&
				      memcmp(slot->member->key, key, length) == 0))
			return slot;
	}
}

static void put(struct key_index *index, struct key_slot slot)
{
	*probe(index, slot.table, slot.member->key, slot.member->key_length) = slot;
}

static void grow(struct key_index *index)
{
	struct key_index old = *index;

	index->capacity = old.capacity ? 2 * old.capacity : 32;
	index->slots = allocate(index->capacity, sizeof(*index->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].member)
			put(index, old.slots[i]);
	index_free(&old);
}

struct toml_node *index_find(const struct key_index *index, const struct container *table,
			     const struct token *key)
{
	return index->used ? probe(index, table, key->string, key->length)->member : NULL;
}

void index_add(struct key_index *index, const struct container *table, struct toml_node *member)
{
	if (2 * index->used >= index->capacity)
		grow(index);
	put(index, (struct key_slot){ table, member });
	index->used++;
}

void index_free(struct key_index *index)
{
	free(index->slots);
	*index = (struct key_index){ 0 };
}
