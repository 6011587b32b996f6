#include "grammar/edit.h"

#include <string.h>

#include "grammar/parse.h"

#define BLANKS " \t"

static const char *splice(const struct toml_text *text, const char *from, const char *to,
			  const char *inserted)
{
	return arena_format(text->arena, "%.*s%s%s", (int)(from - text->source), text->source,
			    inserted, to);
}

static const char *newline_of(const struct toml_text *text)
{
	return strstr(text->source, "\r\n") ? "\r\n" : "\n";
}

static const char *end_of_line(const char *at)
{
	return at + strcspn(at, "\r\n");
}

static const char *before_blanks(const struct toml_text *text, const char *at)
{
	while (at > text->source && strchr(BLANKS, at[-1]))
		at--;
	return at;
}

static bool starts_line(const struct toml_text *text, const char *at)
{
	at = before_blanks(text, at);
	return at == text->source || at[-1] == '\n';
}

/* The comma that follows a value, with only space and comments between them; or NULL. */
static const char *comma_after(const char *at)
{
	while (*(at += strspn(at, BLANKS "\r\n")) == '#')
		at = end_of_line(at);
	return *at == ',' ? at : NULL;
}

/* Steps over the first part of *key. */
static const struct toml_node *enter(const struct toml_node *table, const char **key)
{
	size_t quotes = **key == '"', length = strcspn(*key + quotes, ".\"");
	const struct toml_node *node = table->type == TOML_TABLE ? table->first : NULL;

	while (node &&
	       (node->key_length != length || memcmp(node->key, *key + quotes, length) != 0))
		node = node->next;
	*key += length + 2 * quotes;
	*key += **key == '.';
	return node;
}

const struct toml_node *toml_find(const struct toml_node *table, const char *key)
{
	while (table && *key)
		table = enter(table, &key);
	return table;
}

/* The pair goes into the deepest table on its way that has a header or braces of its own. */
const char *toml_add_pair(const struct toml_text *text, const char *key, const char *value)
{
	const struct toml_node *table = text->root;
	const char *rest = key, *pair, *at;

	for (const struct toml_node *node = table; *rest && (node = enter(node, &rest));)
		if (node->type == TOML_TABLE && node->end) {
			table = node;
			key = rest;
		}
	pair = arena_format(text->arena, "%s = %s", key, value);
	at = location_bytes(table->at);
	if (!table->end)
		return splice(text, at, at,
			      arena_format(text->arena, "%s%s", pair, newline_of(text)));
	if (*at == '{')
		return splice(text, at + 1, at + 1,
			      arena_format(text->arena, " %s%s", pair, table->first ? "," : " "));
	at = end_of_line(table->end);
	return splice(text, at, at, arena_format(text->arena, "%s%s", newline_of(text), pair));
}

/* For an array whose closing bracket starts a line. `last` may be NULL. */
static const char *add_item_line(const struct toml_text *text, const char *bracket,
				 const struct toml_node *last, const char *item)
{
	const char *line = before_blanks(text, bracket);
	const char *model =
		last && starts_line(text, location_bytes(last->at)) ? last->at.text : "  ";
	const char *from = last && !comma_after(last->end) ? last->end : line;

	return splice(text, from, line,
		      arena_format(text->arena, "%s%.*s%.*s%s,%s", from == line ? "" : ",",
				   (int)(line - from), from, (int)strspn(model, BLANKS), model,
				   item, newline_of(text)));
}

const char *toml_add_item(const struct toml_text *text, const struct toml_node *list,
			  const char *item)
{
	const char *start = location_bytes(list->at), *bracket = list->end - 1;
	const struct toml_node *last = list->first;

	if (list->type != TOML_ARRAY)
		return splice(text, start, list->end,
			      arena_format(text->arena, "[%.*s, %s]", (int)(list->end - start),
					   start, item));
	while (last && last->next)
		last = last->next;
	if (starts_line(text, bracket))
		return add_item_line(text, bracket, last, item);
	if (!last)
		return splice(text, bracket, bracket, item);
	return splice(text, last->end, last->end, arena_format(text->arena, ", %s", item));
}

/* A pair's node is located at the last part of its key. */
static const char *start_of(const struct toml_node *node)
{
	const char *at = location_bytes(node->key ? node->key_at : node->at);

	while (node->key && at > node->key_at.text && !strchr("{,", at[-1]))
		at--;
	return at + strspn(at, BLANKS);
}

const char *toml_remove(const struct toml_text *text, const struct toml_node *node)
{
	const char *from = start_of(node), *to = node->end;
	const char *before = before_blanks(text, from), *comma = comma_after(to);

	if (before > text->source && before[-1] == ',')
		return splice(text, before - 1, to, "");
	if (comma && comma > end_of_line(to))
		return splice(text, from, comma + 1,
			      arena_copy(text->arena, to, (size_t)(comma - to)));
	to = comma ? comma + 1 : to;
	to += strspn(to, BLANKS);
	if (!starts_line(text, from) || to != end_of_line(to))
		return splice(text, from, to, "");
	to += *to == '\r';
	return splice(text, before, to + (*to == '\n'), "");
}
