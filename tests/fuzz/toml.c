/* Any bytes give a well-formed tree, or a mistake that points into them. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/util.h"
#include "grammar/toml.h"
#include "tests/fuzz/fuzz.h"

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void check_location(struct location at, const char *source, size_t size)
{
	require(at.line >= 1 && at.column >= 1);
	require(at.text >= source && at.text + at.column - 1 <= source + size);
	require(!memchr(at.text, '\n', (size_t)at.column - 1));
}

static void check_text(const char *text, size_t length)
{
	json_auto_t *utf8 = json_stringn(text, length);

	require(utf8 && text[length] == '\0');
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is what it checks */
static void check_tree(const struct toml_node *node, size_t depth, const char *source, size_t size)
{
	size_t count = 0;

	check_location(node->at, source, size);
	if (node->string)
		check_text(node->string, node->length);
	for (const struct toml_node *member = node->first; member; member = member->next) {
		require(depth <= TOML_MAX_DEPTH);
		require((member->key != NULL) == (node->type == TOML_TABLE));
		if (member->key)
			check_text(member->key, member->key_length);
		check_tree(member, depth + 1, source, size);
		count++;
	}
	require(count == node->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = { 0 };
	struct toml_error error = { 0 };
	const char *source = arena_copy(&arena, (const char *)data, size);
	const struct toml_node *root = toml_parse(&arena, "fuzz", source, size, &error);

	if (root) {
		check_tree(root, 0, source, size);
	} else {
		require(error.what != NULL);
		check_location(error.at, source, size);
	}
	arena_free(&arena);
	return 0;
}
