/* Words for a syntax error: what was expected, and a guess at what the writer meant. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "executor/lib/util/util.h"
#include "grammar/parse.h"

#define BARE_KEYS "a key with more than letters, digits, - and _ needs quotes"

static const struct {
	const char *what, *hint;
} expectations[] = {
	[EXPECT_STATEMENT] = { "expected a key or a [table]", BARE_KEYS },
	[EXPECT_KEY] = { "expected a key", BARE_KEYS },
	[EXPECT_EQUALS] = { "expected \"=\" after the key", "write key = value; " BARE_KEYS },
	[EXPECT_VALUE] = { "expected a value", "a string needs quotes, as in \"text\"" },
	[EXPECT_LINE_END] = { "expected the end of the line",
			      "each key = value has a line of its own, and a list needs [brackets]" },
	[EXPECT_HEADER_END] = { "expected \"]\" to end the table's name", BARE_KEYS },
	[EXPECT_ARRAY_HEADER_END] = { "expected \"]]\" to end the table's name", BARE_KEYS },
	[EXPECT_ARRAY_END] = { "expected \",\" or \"]\" in an array",
			       "add a comma after the last element, or close the array" },
	[EXPECT_TABLE_END] = { "expected \",\" or \"}\" in an inline table",
			       "add a comma after the last value, or close the table" },
};

/* What other formats, word processors and merges leave in a file. */
static const struct {
	const char *start, *hint;
} lookalikes[] = {
	{ ";", "a comment starts with #" },
	{ "//", "a comment starts with #" },
	{ "<<<<<<<", "this is a merge conflict: resolve it" },
	{ "\u201c", "this is a curly quote: use \" or '" },
	{ "\u201d", "this is a curly quote: use \" or '" },
	{ "\u2018", "this is a curly quote: use \" or '" },
	{ "\u2019", "this is a curly quote: use \" or '" },
	{ "\u00a0", "this is a no-break space: use a plain one" },
	{ "\ufeff", "this is a byte order mark, allowed only at the start of the file: remove it" },
};

static bool is_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	return strncasecmp(text, word, length) == 0 && !isalnum((unsigned char)text[length]);
}

static const char *value_hint(const char *text)
{
	if (strchr("\r\n#", *text)) /* or the NUL at the end */
		return "the value starts on the line of its key";
	if (strchr(",]}", *text))
		return "add the value, or remove what calls for one";
	if (is_word(text, "true") || is_word(text, "false") || is_word(text, "yes") ||
	    is_word(text, "no"))
		return "a boolean is true or false, in lower case";
	if (isdigit((unsigned char)*text))
		return "this is not a valid number, date or time; "
		       "a string needs quotes, as in \"2GiB\"";
	return expectations[EXPECT_VALUE].hint;
}

static const char *choose_hint(const char *text, enum expectation expected)
{
	for (size_t i = 0; i < ARRAY_LEN(lookalikes); i++)
		if (strncmp(text, lookalikes[i].start, strlen(lookalikes[i].start)) == 0)
			return lookalikes[i].hint;
	return expected == EXPECT_VALUE ? value_hint(text) : expectations[expected].hint;
}

/* Whether the line goes on like "key =": then an array above it has lost its "]". */
static bool starts_pair(const char *text)
{
	size_t key = strcspn(text, "\"'=,]\n");

	return key > 0 && text[key] == '=';
}

void explain_syntax_error(struct parse *parse, struct location at, enum expectation expected)
{
	const struct toml_node *open = tree_new_node(parse->open);
	const char *text = location_bytes(at);
	bool in_array = open->type == TOML_ARRAY;

	if (in_array && (!*text || (at.line > open->at.line && starts_pair(text))))
		parse_fail(parse, open->at, "this array is never closed", "end it with \"]\"");
	else if (!*text && parse->bracket_count > 0)
		parse_fail(parse, open->at, "this inline table is never closed",
			   "end it with \"}\"");
	else
		parse_fail(parse, at, expectations[expected].what, choose_hint(text, expected));
}
