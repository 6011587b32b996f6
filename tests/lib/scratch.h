/* snugc and snugx never release a JSON value. Here those come from an arena, freed in one go. */
#ifndef SNUG_TESTS_SCRATCH_H
#define SNUG_TESTS_SCRATCH_H

#include <stdlib.h>
#include <string.h>

#include "compiler/host/target.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/load.h"
#include "compiler/profile/resolve.h"
#include "executor/lib/plan/variables.h"

static struct arena scratch;

static void *scratch_allocate(size_t size)
{
	return arena_alloc(&scratch, size);
}

static void scratch_keep(void *memory)
{
	(void)memory;
}

/*
 * The portable plan for one file's text and a selection, as json_dumps writes it, or else the
 * messages. The caller frees it.
 */
static inline char *compile_text(const char *text, size_t length, const char *const names[])
{
	struct compiler c = { .request = { .portable = true }, .tmpfs_size = 4096 };
	char *result = NULL;
	size_t size = 0;

	json_set_alloc_funcs(scratch_allocate, scratch_keep);
	c.messages = open_memstream(&result, &size);
	c.variables = user_variables();
	c.defaults = json_pack("[s]", "@target-rw");
	c.request.profiles = json_array();
	for (; *names; names++)
		json_array_append_new(c.request.profiles, json_string(*names));
	target_bind(&c);
	load_text(&c, "test.toml", arena_copy(&c.arena, text, length), length);
	resolve(&c);
	if (!c.errors)
		lower(&c);
	if (!c.errors)
		json_dumpf(c.plan, c.messages, 0);
	fclose(c.messages);
	arena_free(&c.arena);
	arena_free(&scratch);
	json_set_alloc_funcs(malloc, free);
	return result;
}

#endif
