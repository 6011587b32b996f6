/* Reads paths, and writes each in the one way that a plan does. */
#include <limits.h>
#include <string.h>

#include "compiler/profile/keys.h"

static const char *const anchors[] = { "{home}", "{target}", "{target_parent}" };

/* If `*text` starts with a variable, steps over it and returns its template. */
static const char *take_variable(struct checker *k, const char **text)
{
	for (size_t i = 0; i < ARRAY_LEN(anchors); i++) {
		bool parent = strcmp(anchors[i], "{target_parent}") == 0;

		if (strncmp(*text, anchors[i], strlen(anchors[i])) != 0)
			continue;
		*text += strlen(anchors[i]);
		k->setting->names_parent |= parent;
		return parent && k->c->target_parent ? k->c->target_parent : anchors[i];
	}
	return NULL;
}

const char *template_from_text(struct checker *k, const char *text)
{
	AUTO_FREE char *template = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&template, &length);

	while (out && *text) {
		const char *taken = *text == '{' ? take_variable(k, &text) : NULL;

		if (taken)
			fputs(taken, out);
		else if (*text == '{')
			fputs("{{", out);
		else
			fputc(*text, out);
		text += !taken;
	}
	if (!out || fclose(out) != 0)
		die("out of memory");
	return arena_copy(&k->c->arena, template, length);
}

static const char *refuse(struct checker *k, struct location at, const char *what, const char *hint)
{
	diag_error(k->c, at, "%s", what);
	diag_hint(k->c, "%s", hint);
	return NULL;
}

static bool braces_are_doubled(struct checker *k, struct location at, const char *text)
{
	struct guess guess = { 0 };

	while ((text = strchr(text, '{')) && text[1] == '{')
		text += 2;
	if (!text)
		return true;
	guess.word = arena_format(&k->c->arena, "%.*s", (int)strcspn(text, "}") + 1, text);
	for (size_t i = 0; i < ARRAY_LEN(anchors); i++)
		guess_offer(&guess, anchors[i]);
	if (guess.best && strcmp(guess.best, guess.word) == 0)
		return refuse(k, at, "a variable can stand only at the start of a path",
			      "for a brace that is part of a name, write {{");
	diag_error(k->c, at, "unknown variable %s", guess.word);
	guess_hint(k->c, &guess,
		   "there are {home}, {target} and {target_parent}; for a brace, write {{");
	return false;
}

/* Drops ".", and slashes that are doubled or trail. */
static const char *join_components(struct checker *k, struct location at, const char *start,
				   const char *rest)
{
	char *path = arena_alloc(&k->c->arena, strlen(start) + strlen(rest) + 2);
	char *end = stpcpy(path, strcmp(start, "/") == 0 ? "" : start);

	while (*(rest += strspn(rest, "/"))) {
		size_t length = strcspn(rest, "/");

		if (length == 2 && strncmp(rest, "..", 2) == 0)
			return refuse(k, at, "a path cannot hold \"..\"",
				      "write it out, or start it with {target_parent}");
		if (length != 1 || *rest != '.')
			end = mempcpy(stpcpy(end, "/"), rest, length);
		rest += length;
	}
	return *path ? path : "/";
}

static const char *parse_path(struct checker *k, struct location at, const char *text)
{
	const char *rest = text, *start = take_variable(k, &rest);

	if (!start && text[0] == '~' && (text[1] == '/' || !text[1])) {
		start = "{home}";
		rest++;
	}
	if (strlen(text) >= PATH_MAX)
		return refuse(k, at, "this path is past the limit of 4,095 bytes", "shorten it");
	if (!braces_are_doubled(k, at, rest))
		return NULL;
	if (!start && (text[0] == '$' || text[0] == '~'))
		return refuse(k, at, "a path expands only ~/, {home}, {target} and {target_parent}",
			      "for $HOME, write ~ or {home}");
	if (start && *rest && *rest != '/')
		return refuse(k, at, "a variable must be followed by \"/\"", "as in {home}/.cache");
	if (!start && *rest != '/')
		return refuse(k, at, "this path is not absolute",
			      "start it with /, ~/ or {target}/");
	return join_components(k, at, start ? start : "", rest);
}

json_t *read_path(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *text = expect_line(k, node, type->noun);

	return text ? json_string(parse_path(k, node->at, text)) : NULL;
}

const char *without_final_stars(struct compiler *c, const char *template)
{
	size_t length = strlen(template);

	while (length > 3 && strncmp(template + length - 3, "/**", 3) == 0)
		length -= 3;
	return arena_copy(&c->arena, template, length);
}

json_t *read_path_pattern(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *template = json_string_value(read_path(k, node, type));

	return template ? json_string(without_final_stars(k->c, template)) : NULL;
}

json_t *read_system_path(struct checker *k, const struct toml_node *node, const struct type *type)
{
	json_t *path = read_path(k, node, type);
	const char *text = json_string_value(path);

	if (!text || ((strncmp(text, "/etc/", 5) == 0 || strncmp(text, "/var/", 5) == 0) &&
		      !strpbrk(text, "{?[\\")))
		return path;
	return json_string(refuse(k, node->at, "this is no plain path below /etc or /var",
				  "the only wildcard is *; grant another path with `ro`"));
}

json_t *read_bind(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *text = expect_line(k, node, type->noun), *source, *at;
	AUTO_FREE char *host = NULL, *guest = NULL;

	if (!text)
		return NULL;
	host = bind_take_path(&text);
	if (*text) {
		text++;
		guest = bind_take_path(&text);
	}
	if (guest && (*text || !*guest || !strchr("/~{", *guest)))
		return json_string(refuse(
			k, node->at, "this is neither \"PATH\" nor \"HOST:GUEST\"",
			"a colon parts two absolute paths, and takes no options; for a colon in a name, write ::"));
	source = parse_path(k, node->at, host);
	at = source && guest ? parse_path(k, node->at, guest) : source;
	if (!at)
		return NULL;
	return json_pack("{ss ss*}", "at", at, "source", strcmp(at, source) ? source : NULL);
}

json_t *read_link_target(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *text = expect_line(k, node, type->noun);

	if (!text)
		return NULL;
	if (!text[0] || strchr("~{", text[0]))
		return json_string(parse_path(k, node->at, text));
	return json_string(template_literal(k->c, text));
}
