/* Between the paths of this host and the templates that a plan holds. */
#include <string.h>

#include "compiler/profile/templates.h"
#include "executor/lib/plan/variables.h"

const char *template_literal(struct compiler *c, const char *text)
{
	char *template = arena_alloc(&c->arena, 2 * strlen(text) + 1), *end = template;

	for (; *text; text++) {
		*end++ = *text;
		if (*text == '{')
			*end++ = '{';
	}
	return template;
}

const char *template_for(struct compiler *c, const char *path)
{
	static const char *const anchors[] = { "target", "home" };

	for (size_t i = 0; i < ARRAY_LEN(anchors); i++) {
		const char *anchor = variable(c->variables, anchors[i]);
		const char *rest = anchor && anchor[1] ? path_within(path, anchor) : NULL;

		if (rest)
			return arena_format(&c->arena, "{%s}%s", anchors[i],
					    template_literal(c, rest));
	}
	return template_literal(c, path);
}

const char *on_host(struct compiler *c, const char *template)
{
	AUTO_FREE char *path = strchr(template, '{') ? expand(c->variables, template) : NULL;

	/* A home of "/" would double the first slash. */
	return path ? arena_format(&c->arena, "%s", path + (path[0] == '/' && path[1] == '/'))
		    : template;
}

/* The UTF-8 of C1 controls, of line separators and of the marks that reorder text. */
static bool starts_wide_control(const unsigned char *at, size_t left)
{
	if (left >= 2 && at[0] == 0xc2)
		return at[1] >= 0x80 && at[1] <= 0x9f;
	if (left >= 2 && at[0] == 0xd8)
		return at[1] == 0x9c;
	if (left < 3 || at[0] != 0xe2)
		return false;
	if (at[1] == 0x80)
		return at[2] == 0x8e || at[2] == 0x8f || (at[2] >= 0xa8 && at[2] <= 0xae);
	return at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9;
}

bool has_control(const char *text, size_t length, bool lines)
{
	const unsigned char *bytes = (const unsigned char *)text;

	for (size_t i = 0; i < length; i++) {
		if (lines && (bytes[i] == '\n' || bytes[i] == '\t'))
			continue;
		if (bytes[i] < ' ' || bytes[i] == 0x7f ||
		    starts_wide_control(bytes + i, length - i))
			return true;
	}
	return false;
}

bool fits_in_plan(const char *text, bool lines)
{
	json_t *string = json_string(text);

	json_decref(string);
	return string && !has_control(text, strlen(text), lines);
}
