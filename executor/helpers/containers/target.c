/* The query of a request: decoded, judged like a JSON object, and encoded anew. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

char *url_decode(const char *text, size_t length, bool plus_is_space)
{
	char *decoded = allocate(length + 1, 1), *end = decoded;

	for (size_t i = 0; i < length; i++, end++) {
		*end = (char)(plus_is_space && text[i] == '+' ? ' ' : text[i]);
		if (text[i] != '%')
			continue;
		*end = '\0';
		if (length - i > 2 && isxdigit((unsigned char)text[i + 1]) &&
		    isxdigit((unsigned char)text[i + 2]))
			*end = (char)strtol((char[]){ text[i + 1], text[i + 2], '\0' }, NULL, 16);
		if (!*end) {
			free(decoded);
			return NULL;
		}
		i += 2;
	}
	return decoded;
}

void url_encode(struct buffer *out, const char *text)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if (isalnum(*c) || strchr("-._:@", *c))
			buffer_add(out, c, 1);
		else
			buffer_format(out, "%%%02X", *c);
}

/* A parameter is judged alone, so that one which is repeated is judged each time. */
static bool judge_parameter(struct judgement *judgement, const char *key, const char *value,
			    struct buffer *kept)
{
	const struct shape *shape = &judgement->route->query;
	const struct rule *rule = find_rule(shape, key);
	json_auto_t *object = json_object();
	bool unset = !*value || (!rule->check && has_word("0 false null [] {}", value));

	/* dockerode repeats the body in the query, where the engine does not look for it. */
	if (!shape_has(shape, key) && shape_has(judgement->route->body, key))
		return true;
	/* Clients spell out options that were not given, but a name may well be "0" or "null". */
	if (unset && !has_word(shape->plain, key))
		return true;
	if (json_object_set_new(object, key, json_string(value)) < 0)
		return refuse(judgement, "the request's query is not UTF-8");
	if (!judge_object(judgement, shape, object))
		return false;
	if (json_object_get(object, key)) {
		buffer_format(kept, "%c%s=", kept->length ? '&' : '?', key);
		url_encode(kept, text_of(object, key));
	}
	return true;
}

bool judge_query(struct judgement *judgement, const char *query, struct buffer *out)
{
	AUTO_BUFFER struct buffer kept = { 0 };

	while (*(query += strspn(query, "&"))) {
		size_t length = strcspn(query, "&"), name = strcspn(query, "=&");
		size_t start = name + (name < length);
		AUTO_FREE char *key = url_decode(query, name, true);
		AUTO_FREE char *value = url_decode(query + start, length - start, true);

		if (!key || !value)
			return refuse(judgement, "the request's query has a malformed escape");
		if (!judge_parameter(judgement, key, value, &kept))
			return false;
		query += length;
	}
	buffer_add_text(out, buffer_text(&kept));
	return true;
}
