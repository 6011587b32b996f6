#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/request_rules.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define PLAIN CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789-._~!$&'()*+,=:@"
/* A server that decodes before it divides the path, or decodes twice, takes these for syntax. */
#define SYNTAX "/\\.;?#%"

enum { MAX_PATH_BYTES = 8 << 10, ESCAPE_BYTES = 3 };

/* A position in a path is the slash before a segment, or the path's end. */
static bool is_end(const char *position)
{
	return *position != '/';
}

static const char *next_of(const char *position)
{
	return position + 1 + strcspn(position + 1, "/?");
}

static bool is_any_depth(const char *position)
{
	return strncmp(position, "/**", 3) == 0 && next_of(position) == position + 3;
}

/*
 * Unicode's normal forms turn some punctuation, symbols and wide forms into dots and slashes. They
 * lie in U+2000 to U+2FFF and U+FE00 to U+FFFF. A lax decoder does the same with bad UTF-8.
 */
static bool is_safe_unicode(const char *decoded)
{
	json_auto_t *valid = json_string(decoded);

	for (const unsigned char *byte = (const unsigned char *)decoded; *byte; byte++)
		if (byte[0] == 0xe2 || (byte[0] == 0xef && byte[1] >= 0xb8))
			return false;
	return valid;
}

static const char *segment_fault(const char *position)
{
	const char *end = next_of(position);
	char decoded[MAX_PATH_BYTES + 1];
	size_t length = 0;

	for (const char *at = position + 1; at < end; at += *at == '%' ? ESCAPE_BYTES : 1) {
		int byte = (unsigned char)*at;

		if (byte != '%' && !strchr(PLAIN, byte))
			return "its path has a character that must be percent-encoded, or a semicolon";
		if (byte == '%' &&
		    !(isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])))
			return "its path has a broken percent-escape";
		if (byte == '%')
			byte = (int)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16);
		if (*at == '%' && (iscntrl(byte) || strchr(SYNTAX, byte)))
			return "its path has an encoded separator, dot or control character";
		decoded[length++] = (char)byte;
	}
	decoded[length] = '\0';
	if (length == 0)
		return is_end(end) ? NULL : "its path has an empty segment";
	/* Some servers drop spaces, or further dots. */
	if (strspn(decoded, ". ") == length)
		return "its path has a dot segment";
	return is_safe_unicode(decoded) ? NULL : "its path has text that may decode to a separator";
}

const char *request_path_fault(const char *target)
{
	const char *fault = NULL;

	if (*target != '/')
		return "its path does not start with a slash";
	if (strcspn(target, "?") > MAX_PATH_BYTES)
		return "its path is over the limit of 8 KiB";
	if (strchr(target, '#'))
		return "its target has a fragment";
	for (const char *position = target; !fault && !is_end(position);
	     position = next_of(position))
		fault = segment_fault(position);
	return fault;
}

static const char *pattern_fault(const char *target)
{
	const char *query = target + strcspn(target, "?");

	for (const char *position = target; !is_end(position); position = next_of(position))
		if (memmem(position, (size_t)(next_of(position) - position), "**", 2) &&
		    !is_any_depth(position))
			return "\"**\" stands for whole segments, as in \"/a/**\"";
	if (strpbrk(query, "* "))
		return "a query is matched exactly; leave it out to permit any";
	return request_path_fault(target);
}

const char *request_rule_parse(const char *text, struct request_rule *rule)
{
	size_t method = *text == '*' ? 1 : strspn(text, CAPITALS);
	const char *host = text + method + strspn(text + method, " ");
	AUTO_FREE char *name = format("%.*s", (int)strcspn(host, "/"), host);

	*rule = (struct request_rule){ .text = text, .target = host + strlen(name) };
	if (strlen(text) > MAX_RULE_BYTES)
		return "a rule has at most 500 characters";
	if (method == 0 || method >= sizeof(rule->method) || text[method] != ' ' ||
	    !*rule->target || (*name && host_parse(name, &rule->host)))
		return "write a method in capitals or \"*\", and a path, as in \"GET /v1/items/**\"; a "
		       "host may stand before the path";
	memcpy(rule->method, text, method);
	return pattern_fault(rule->target);
}

static bool is_same(char one, char other, bool any_case)
{
	return any_case ? tolower((unsigned char)one) == tolower((unsigned char)other)
			: one == other;
}

/* After a mismatch, the last star takes one more character. An escape counts as one. */
static bool segment_matches(const char *pattern, const char *text, bool any_case)
{
	const char *pattern_end = next_of(pattern), *text_end = next_of(text);
	const char *after_star = NULL, *taken = NULL;

	if (text + 1 == text_end || is_any_depth(text))
		return text + 1 == text_end && pattern + 1 == pattern_end;
	for (pattern++, text++; text < text_end;) {
		if (pattern < pattern_end && *pattern == '*') {
			after_star = ++pattern;
			taken = text;
		} else if (pattern < pattern_end && is_same(*pattern, *text, any_case)) {
			pattern++;
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = taken += *taken == '%' ? ESCAPE_BYTES : 1;
		} else {
			return false;
		}
	}
	return pattern + strspn(pattern, "*") == pattern_end;
}

/* The same, a level up: the last "**" takes one more segment. */
static bool path_matches(const char *pattern, const char *path, bool any_case)
{
	const char *after_stars = NULL, *taken = NULL;

	while (!is_end(path)) {
		if (is_any_depth(pattern)) {
			after_stars = pattern = next_of(pattern);
			taken = path;
		} else if (!is_end(pattern) && segment_matches(pattern, path, any_case)) {
			pattern = next_of(pattern);
			path = next_of(path);
		} else if (after_stars) {
			pattern = after_stars;
			path = taken = next_of(taken);
		} else {
			return false;
		}
	}
	while (is_any_depth(pattern))
		pattern = next_of(pattern);
	return is_end(pattern);
}

bool request_rule_covers(const struct request_rule *rule, const char *method,
			 const struct host *host, const char *target, bool any_case)
{
	const char *query = strchr(rule->target, '?');

	return (strcmp(rule->method, ANY_METHOD) == 0 || strcmp(rule->method, method) == 0) &&
	       (!rule->host.name[0] || host_allows(&rule->host, host)) &&
	       (!query || strcmp(query, target + strcspn(target, "?")) == 0) &&
	       path_matches(rule->target, target, any_case);
}
