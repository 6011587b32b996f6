/* The plan holds each pattern as it is written. The helper `match` tries them at launch. */
#include <string.h>

#include "compiler/features/wildcards/wildcards.h"

/* The last "**" that is only a part of a name, or NULL. */
static const char *stars_within_name(const char *template)
{
	const char *last = NULL;

	for (const char *stars = template; (stars = strstr(stars, "**")); stars += 2)
		if (stars[-1] != '/' || (stars[2] && stars[2] != '/'))
			last = stars;
	return last;
}

/* Tools differ on "**.pem", and many take ? and [ for wildcards. A real name may hold these. */
static void check_other_wildcards(struct compiler *c, const struct setting *s)
{
	const char *template = json_string_value(s->value);
	const char *stars = stars_within_name(template), *mark = strpbrk(template, "?[");

	if (stars && !exists_up_to(c, template, stars)) {
		diag_error(c, s->at, "** must be a whole name of the path");
		diag_hint(c, "for such files at any depth, write **/*.pem");
	} else if (mark && !exists_up_to(c, template, mark)) {
		diag_warning(c, s->at, "\"%c\" is no wildcard: it stands for itself", *mark);
		diag_hint(c, "only * and ** are wildcards");
	}
}

void lower_wildcards(struct compiler *c)
{
	static const char *const keys[] = { "hide", "protect", "watch" };
	json_t *patterns = json_array(), *from = NULL;

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		FOR_SETTINGS (s, c, keys[i])
			check_other_wildcards(c, s);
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
