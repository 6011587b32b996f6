/* Reads a POSIX extended pattern, and refuses one on which the C library would spend minutes. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/features/commands/commands.h"
#include "compiler/profile/keys.h"

#define LONGEST_PATTERN 1024
#define LONGEST_UNROLLED 2048

/* The "]" that closes the bracket expression at `at`, or else the pattern's last byte. */
static const char *bracket_end(const char *at)
{
	at += at[1] == '^';
	at += at[1] == ']';
	while (at[1] && *++at != ']')
		if (*at == '[' && at[1] && strchr(":.=", at[1])) {
			const char *end = strstr(at + 2, (char[]){ at[1], ']', '\0' });

			at = end ? end + 1 : at;
		}
	return at;
}

/* How many copies of its operand regcomp makes for "+", or for the "{M,N}" at `*at`. */
static size_t copies(const char **at)
{
	size_t most = 0;

	if (**at == '+')
		return 2;
	do {
		size_t count = strtoul(*at + 1, NULL, 10);

		most = count > most ? count : most;
		*at += strspn(*at + 1, "0123456789");
	} while ((*at)[1] == ',' && ++*at);
	*at += (*at)[1] == '}';
	return 1 + (most < LONGEST_UNROLLED ? most : LONGEST_UNROLLED);
}

/* regcomp writes each repetition out, so nested ones multiply. Returns why not, or NULL. */
static const char *why_too_costly(const char *at)
{
	size_t opened[LONGEST_PATTERN], depth = 0, length = 0, operand = 0;

	for (; *at && length <= LONGEST_UNROLLED; at++) {
		if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
			return "it has a back-reference";
		if (*at == '(') {
			opened[depth++] = length++;
		} else if (*at == ')') {
			if (depth == 0)
				return "it has an unmatched )";
			operand = length - opened[--depth];
		} else if (*at == '+' || *at == '{') {
			length -= operand;
			operand *= copies(&at);
			length += operand;
		} else if (*at != '*' && *at != '?') {
			at = *at == '[' ? bracket_end(at) : at + (*at == '\\' && at[1]);
			operand = 1;
			length++;
		}
	}
	return length > LONGEST_UNROLLED
		       ? "written out, its repetitions are past the limit of 2,048 characters"
		       : NULL;
}

json_t *read_pattern(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *text = expect_line(k, node, type->noun), *why;
	char reason[128];
	regex_t pattern;
	int failure;

	if (!text)
		return NULL;
	why = node->length > LONGEST_PATTERN ? "it is past the limit of 1,024 bytes"
					     : why_too_costly(text);
	if (!why) {
		failure = regcomp(&pattern, text, REG_EXTENDED | REG_ICASE | REG_NOSUB);
		if (!failure) {
			regfree(&pattern);
			return json_string(text);
		}
		regerror(failure, &pattern, reason, sizeof(reason));
	}
	diag_error(k->c, node->at, "this is not a POSIX extended pattern: %s", why ? why : reason);
	diag_hint(k->c, "%s",
		  why ? "write it more simply, or as several patterns"
		      : "in 'single quotes', a backslash needs no doubling");
	return NULL;
}
