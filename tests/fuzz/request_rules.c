/* Three lines: two rules, and a request written as one. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/request_rules.h"
#include "tests/fuzz/fuzz.h"

#define MAX_SEGMENTS (MAX_RULE_BYTES + 1)

struct segments {
	char *text;
	char *items[MAX_SEGMENTS];
	size_t count;
};

/* In place. */
static void decode(char *text)
{
	char *end = text;

	for (; *text; text++, end++)
		if (*text == '%' && isxdigit((unsigned char)text[1]) &&
		    isxdigit((unsigned char)text[2])) {
			*end = (char)strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		} else {
			*end = *text;
		}
	*end = '\0';
}

/* As a careless server would: decoding twice, and before it divides the path. */
static void split(const char *target, bool decodes, struct segments *out)
{
	char *rest = out->text = format("%.*s", (int)strcspn(target + 1, "?"), target + 1);

	for (int round = 0; decodes && round < 2; round++)
		decode(rest);
	for (out->count = 0; rest; out->count++)
		out->items[out->count] = strsep(&rest, "/\\;?#");
}

static void check_server_reads_the_same(const char *target)
{
	struct segments written, read;

	split(target, false, &written);
	split(target, true, &read);
	if (written.count != read.count)
		abort();
	for (size_t i = 0; i < read.count; i++)
		if (!read.items[i][strspn(read.items[i], ". ")] &&
		    (*read.items[i] || i + 1 < read.count))
			abort();
	free(written.text);
	free(read.text);
}

/* The same question, answered with fnmatch and a table. */
static bool matches_plainly(const char *pattern, const char *target)
{
	bool reached[MAX_SEGMENTS + 1] = { true };
	struct segments wanted, path;

	split(pattern, false, &wanted);
	split(target, false, &path);
	for (size_t i = 0; i < wanted.count; i++) {
		if (strcmp(wanted.items[i], "**") == 0) {
			for (size_t j = 0; j < path.count; j++)
				reached[j + 1] |= reached[j];
			continue;
		}
		for (size_t j = path.count; j > 0; j--)
			reached[j] = reached[j - 1] && !*wanted.items[i] == !*path.items[j - 1] &&
				     fnmatch(wanted.items[i], path.items[j - 1], 0) == 0;
		reached[0] = false;
	}
	free(wanted.text);
	free(path.text);
	return reached[path.count];
}

static bool covers(const struct request_rule *rule, const struct request_rule *other)
{
	return request_rule_covers(rule, other->method, &other->host, other->target, false);
}

static void check_match(const struct request_rule *rule, const struct request_rule *request)
{
	struct request_rule path_only = { .method = ANY_METHOD, .target = rule->target };
	bool is_plain = !strpbrk(request->target, "%*") && !strchr(rule->target, '?');
	bool expected = matches_plainly(rule->target, request->target);

	if (covers(rule, request) && !expected)
		abort();
	if (is_plain && covers(&path_only, request) != expected)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = format("%.*s", (int)size, (const char *)data);
	struct request_rule rules[3];
	char *rest = text;

	if (!request_path_fault(text) && size <= MAX_RULE_BYTES)
		check_server_reads_the_same(text);
	for (size_t i = 0; i < ARRAY_LEN(rules); i++)
		if (!rest || request_rule_parse(strsep(&rest, "\n"), &rules[i]))
			return 0;
	check_server_reads_the_same(rules[2].target);
	check_match(&rules[0], &rules[2]);
	/* diff relies on this: a rule that covers another permits all that the other does. */
	if (!covers(&rules[0], &rules[0]) ||
	    (covers(&rules[0], &rules[1]) && covers(&rules[1], &rules[2]) &&
	     !covers(&rules[0], &rules[2])))
		abort();
	return 0;
}
