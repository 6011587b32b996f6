/* The plan holds each pattern as it is written. The helper `match` tries them at launch. */
#include <string.h>
#include <sys/stat.h>

#include "compiler/features/wildcards/wildcards.h"

/* Other tools take these for wildcards. Here they are part of a name, as in app/[id]. */
static void warn_of_other_wildcards(struct compiler *c, const struct setting *s)
{
	const char *template = json_string_value(s->value);
	const char *mark = strpbrk(template, "?["), *marked;
	struct stat status;

	if (!mark)
		return;
	marked = arena_copy(&c->arena, template, (size_t)(strchrnul(mark, '/') - template));
	if (lstat(on_host(c, marked), &status) == 0)
		return;
	diag_warning(c, s->at, "\"%c\" is no wildcard: it stands for itself", *mark);
	diag_hint(c, "only * and ** are wildcards");
}

void lower_wildcards(struct compiler *c)
{
	static const char *const keys[] = { "hide", "protect", "watch" };
	json_t *patterns = json_array(), *from = NULL;

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		FOR_SETTINGS (s, c, keys[i])
			warn_of_other_wildcards(c, s);
	map_sort(&c->patterns);
	for (size_t i = 0; i < c->patterns.count; i++) {
		const struct grant *g = c->patterns.items[i].value;

		json_array_append_new(patterns,
				      json_pack("{ss ss so* sO}", "at", g->at, "kind", g->kind,
						"optional", g->optional ? json_true() : NULL,
						"from", g->from));
		from = from_union(from, g->from);
	}
	if (from)
		plan_add(c, "services",
			 json_pack("{ss s{so}}", "helper", "match", "config", "patterns", patterns),
			 from);
}
