/* Headers and parameters with which servers let a request name another method or path. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/util/json.h"

/* Servers differ on letter case and punctuation, so these have neither. */
static const char *const overriding_names[] = {
	"httpmethod",
	"xhttpmethod",
	"xhttpmethodoverride",
	"xmethodoverride",
	"xoriginalmethod",
	"xforwardedmethod",
	"xoriginalurl",
	"xoriginaluri",
	"xrewriteurl",
	"xforwardeduri",
	"xforwardedprefix",
	"xforwardedhost",
	NULL,
};

/* The caller's to free. */
static char *letters_of(const char *name)
{
	char *letters = allocate(strlen(name) + 1, 1);

	for (char *end = letters; *name; name++)
		if (isalnum((unsigned char)*name))
			*end++ = (char)tolower((unsigned char)*name);
	return letters;
}

/* PHP reads ".method" and " method" as "_method". */
static bool is_overriding(const char *name)
{
	AUTO_FREE char *letters = letters_of(name);

	return overriding_names[index_of(letters, overriding_names)] ||
	       (strcmp(letters, "method") == 0 && !isalpha((unsigned char)*name));
}

static bool has_overriding_parameter(const char *pairs, size_t length)
{
	for (size_t at = 0; at < length; at += strcspn(pairs + at, "&;") + 1) {
		AUTO_FREE char *name = format("%.*s", (int)strcspn(pairs + at, "=&;"), pairs + at);
		AUTO_FREE char *decoded = percent_decode(name);

		if (is_overriding(decoded))
			return true;
	}
	return false;
}

const char *override_in_head(const struct http_head *request)
{
	const char *query = strchr(request->target, '?');

	FOR_ITEMS (header, request->headers, request->header_count)
		if (is_overriding(header->name))
			return "a header overrides its method or its path";
	if (query && has_overriding_parameter(query + 1, strlen(query + 1)))
		return "its query overrides its method";
	return NULL;
}

/* A body of no stated type is taken for a form too. */
bool may_have_form(const struct http_head *request)
{
	const char *type = http_header(request, "Content-Type");

	if (strcmp(request->method, "POST") != 0 ||
	    (request->framing != HTTP_CHUNKED && request->length == 0))
		return false;
	FOR_ITEMS (header, request->headers, request->header_count) {
		AUTO_FREE char *letters = letters_of(header->name);

		if (strcmp(letters, "contenttype") == 0 &&
		    (strcasestr(header->value, "urlencoded") ||
		     strcasestr(header->value, "multipart")))
			return true;
	}
	return !type || !isalpha((unsigned char)*type);
}

/* A part of a multipart form can be named in many ways, so any such word counts. */
static bool has_overriding_word(const char *bytes, size_t length)
{
	static const char word[] = "method";

	for (const char *at = bytes;
	     (at = memmem(at, length - (size_t)(at - bytes), word, strlen(word))); at++)
		if (at > bytes + 1 && at[-1] && strchr("_.", at[-1]) &&
		    strchr("\"'= \t\\:", at[-2]))
			return true;
	return false;
}

const char *override_in_form(const struct http_head *request, const struct buffer *body)
{
	if (http_header(request, "Content-Encoding") || request->length > HTTP_MAX_COLLECTED_BYTES)
		return "its form is compressed or over 1 MiB, and could override its method unseen";
	if (body && (has_overriding_parameter(buffer_text(body), body->length) ||
		     has_overriding_word(buffer_text(body), body->length)))
		return "its form overrides its method";
	return NULL;
}
