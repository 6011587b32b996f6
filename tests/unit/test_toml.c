#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/util.h"
#include "grammar/toml.h"
#include "tests/unit/unit.h"

static struct arena arena;
static struct toml_error error;

/* The tree lasts until the next call. */
static struct toml_node *parse_bytes(const char *source, size_t length)
{
	arena_free(&arena);
	error = (struct toml_error){ 0 };
	return toml_parse(&arena, "test.toml", source, length, &error);
}

static struct toml_node *parse(const char *source)
{
	return parse_bytes(source, strlen(source));
}

/* The value of the first key of a document that must be valid. */
static const struct toml_node *value_of(const char *source)
{
	const struct toml_node *root = parse(source);

	if (!root || !root->first)
		die("refused %s: %s", source, error.what);
	return root->first;
}

static bool is_at(struct location at, int line, int column)
{
	return at.line == line && at.column == column;
}

/* head, then `count` of left, then middle, then `count` of right. */
static char *nest(const char *head, const char *left, size_t count, const char *middle,
		  const char *right)
{
	char *text = allocate(
		strlen(head) + count * (strlen(left) + strlen(right)) + strlen(middle) + 1, 1);
	char *end = stpcpy(text, head);

	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, left);
	end = stpcpy(end, middle);
	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, right);
	return text;
}

TEST(members_keep_their_order_and_locations)
{
	const struct toml_node *table = value_of("\ufeff[p]\r\n"
						 "  zebra = '''\r\nx'''\r\n"
						 "ant = [1,\r\n true]\r\n");
	const struct toml_node *zebra = table->first;
	const struct toml_node *ant = zebra->next;

	CU_ASSERT(table->count == 2 && is_at(table->key_at, 1, 2));
	CU_ASSERT(strncmp(table->key_at.text, "[p]", 3) == 0);
	CU_ASSERT_STRING_EQUAL(zebra->key, "zebra");
	CU_ASSERT(is_at(zebra->key_at, 2, 3) && is_at(zebra->at, 2, 11));
	CU_ASSERT(ant->type == TOML_ARRAY && ant->count == 2 && is_at(ant->at, 4, 7));
	CU_ASSERT(ant->first->integer == 1 && !ant->first->key);
	CU_ASSERT(ant->first->next->boolean && is_at(ant->first->next->at, 5, 2));
}

TEST(every_spelling_of_a_table_gives_one_tree)
{
	static const char *const spellings[] = {
		"[a.b]\nc = 7",
		"a.b.c = 7",
		"a = { b = { c = 7 } }",
		"[ 'a' ]\n\"b\" . c = 7 # seven",
		"a = {\n b.c = 7, # seven\n}",
	};

	for (size_t i = 0; i < ARRAY_LEN(spellings); i++) {
		const struct toml_node *b = value_of(spellings[i])->first;

		CU_ASSERT(b->type == TOML_TABLE && b->count == 1 && strcmp(b->key, "b") == 0);
		CU_ASSERT(strcmp(b->first->key, "c") == 0 && b->first->integer == 7);
	}
}

TEST(values_are_decoded)
{
	static const struct {
		const char *source, *text;
	} cases[] = {
		{ "v = \"\\e\\x41\\u00e9\\u20ac\\U0001F600\\\\\"",
		  "\033A\u00e9\u20ac\U0001F600\\" },
		{ "v = 'C:\\new'", "C:\\new" },
		{ "v = \"\"\"\r\none\r\ntwo \\ \r\n\r\n  three\\r\"\"\"\"\"",
		  "one\ntwo three\r\"\"" },
		{ "v = '''\r\none\\\r\ntwo'''", "one\\\ntwo" },
		{ "v = -1_0.5e+1_0", "-10.5e+10" },
		{ "v = 2000-02-29 08:15z", "2000-02-29T08:15:00Z" },
		{ "v = 23:59:60.25", "23:59:60.25" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const struct toml_node *value = value_of(cases[i].source);

		CU_ASSERT_STRING_EQUAL(value->string, cases[i].text);
		CU_ASSERT_EQUAL(value->length, strlen(cases[i].text));
	}
	CU_ASSERT_EQUAL(value_of("v = 0x7fff_ffff_ffff_ffff")->integer, INT64_MAX);
	CU_ASSERT_EQUAL(value_of("v = -9223372036854775808")->integer, INT64_MIN);
	CU_ASSERT_EQUAL(value_of("v = 0o17")->integer, 15);
	CU_ASSERT_EQUAL(value_of("v = 0b101")->integer, 5);
}

TEST(a_nul_is_part_of_its_key_or_string)
{
	const struct toml_node *first =
		value_of("\"k\\x00a\" = \"x\\x00y\"\n\"k\\x00b\" = 1\nk = 2");

	CU_ASSERT(first->key_length == 3 && first->length == 3);
	CU_ASSERT(memcmp(first->string, "x\0y", 4) == 0);
}

TEST(a_mistake_is_located_and_explained)
{
	static const struct {
		const char *good, *bad;
		int line, column;
		const char *what, *hint;
	} cases[] = {
		{ "a = '/x'", "a = /x", 1, 5, "expected a value", "quotes" },
		{ "a = '2GiB'", "a = 2GiB", 1, 5, "expected a value", "\"2GiB\"" },
		{ "a = true", "a = True", 1, 5, "expected a value", "lower case" },
		{ "a = 1", "a =\r\n1", 1, 4, "expected a value", "line of its key" },
		{ "a = \"x\"", "a = \u201cx\u201d", 1, 5, "expected a value", "curly" },
		{ "a = [1,]", "a = [1,,]", 1, 8, "expected a value", "remove" },
		{ "a = 1", "a: 1", 1, 2, "expected \"=\"", "key = value" },
		{ "# x", "; x", 1, 1, "expected a key or a [table]", "starts with #" },
		{ "[a.'@b']", "[a.@b]", 1, 4, "expected a key", "quotes" },
		{ "[a]", "[a\n", 1, 3, "expected \"]\"", "quotes" },
		{ "[[a]]", "[[a]", 1, 4, "expected \"]]\"", "quotes" },
		{ "a = [1, 2]", "a = 1, 2", 1, 6, "end of the line", "[brackets]" },
		{ "a = [1,\n2]", "a = [1\n2]", 2, 1, "in an array", "comma" },
		{ "a = {b=1, c=2}", "a = {b=1 c=2}", 1, 10, "in an inline table", "comma" },
		{ "a = [1,]\nb = 2", "a = [1,\nb = 2", 1, 5, "array is never closed", "]" },
		{ "a = [[1]]", "a = [[1]", 1, 5, "array is never closed", "]" },
		{ "a = {b=1}", "a = {b=1\n", 1, 5, "table is never closed", "}" },
		{ "a = \"x\"", "a = \"x\nb = \"y\"", 1, 5, "not closed on its line", "quote" },
		{ "a = '''x\n'''", "a = '''x\n''", 1, 5, "never closed", "three quotes" },
		{ "a = \"\"\"\n\n\\t\"\"\"", "a = \"\"\"\n\n\\d\"\"\"", 3, 1, "escape", "single" },
		{ "a = \"\\x41\"", "a = \"\\x4\"", 1, 6, "too few", "\\x takes 2" },
		{ "a = \"\\ud7ff\"", "a = \"\\ud800\"", 1, 6, "not a Unicode", "D800" },
		{ "a = 9223372036854775807", "a = 9223372036854775808", 1, 5, "64 bits", "use" },
		{ "a = 2000-02-29", "a = 1900-02-29", 1, 5, "no such date", "month" },
		{ "a = 2000-01-01T23:00", "a = 2000-01-01T24:00", 1, 16, "no such time", "23" },
		{ "\n# caf\xc3\xa9", "\n# caf\xe9", 2, 6, "not valid UTF-8", "UTF-8" },
		{ "# \xc2\x80", "# \xc0\x80", 1, 3, "not valid UTF-8", "UTF-8" },
		{ "a = 1\r\nb = 2", "a = 1\rb = 2", 1, 6, "carriage return", "CRLF" },
		{ "a = '\t'", "a = '\033'", 1, 6, "control character", "\\u001b" },
		{ "\ufeffa = 1", "\n\ufeffa = 1", 2, 1, "expected a key", "byte order mark" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		bool explained;

		CU_ASSERT_PTR_NOT_NULL(parse(cases[i].good));
		explained = !parse(cases[i].bad) &&
			    is_at(error.at, cases[i].line, cases[i].column) &&
			    strstr(error.what, cases[i].what) && strstr(error.hint, cases[i].hint);
		if (!explained)
			warning("%s: %d:%d: %s", cases[i].bad, error.at.line, error.at.column,
				error.what);
		CU_ASSERT(explained && error.other.line == 0);
	}
}

TEST(a_redefinition_shows_both_places)
{
	static const struct {
		const char *first, *good, *bad;
	} cases[] = {
		{ "a = 1", "b = 2", "'a' = 2" }, { "a = 1", "b.c = 2", "a.c = 2" },
		{ "[a]", "[a.b]", "[a]" },	 { "a.b = 1", "[a.c]", "[a]" },
		{ "a = {}", "[b.c]", "[a.c]" },	 { "a = {}", "b.c = 1", "a.c = 1" },
		{ "a = []", "[[b]]", "[[a]]" },	 { "[[a]]", "[[a]]", "[a]" },
		{ "[a.b]", "[a]", "[[a]]" },	 { "a = [{}]", "[b.c]", "[a.c]" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO_FREE char *good = format("\n%s\n\n%s", cases[i].first, cases[i].good);
		AUTO_FREE char *bad = format("\n%s\n\n%s", cases[i].first, cases[i].bad);

		CU_ASSERT_PTR_NOT_NULL(parse(good));
		CU_ASSERT_PTR_NULL(parse(bad));
		CU_ASSERT(error.at.line == 4 && error.other.line == 2);
	}
	CU_ASSERT_PTR_NULL(parse("[a.b]\n[a]\n[a]"));
	CU_ASSERT(is_at(error.other, 2, 2));
}

TEST(utf16_is_named_with_or_without_its_mark)
{
	static const char files[][9] = { "\xff\xfe#\0x\0\n\0", "\xfe\xff\0#\0x\0\n",
					 "#\0x\0y\0\n\0", "\0#\0x\0y\0\n" };

	for (size_t i = 0; i < ARRAY_LEN(files); i++)
		CU_ASSERT(!parse_bytes(files[i], 8) && strstr(error.what, "UTF-16"));
}

TEST(every_kind_of_nesting_stops_at_the_limit)
{
	static const struct {
		const char *head, *left, *middle, *right;
		size_t deepest;
	} cases[] = {
		{ "v = ", "[", "1", "]", TOML_MAX_DEPTH },
		{ "v = ", "{k = ", "1", "}", TOML_MAX_DEPTH },
		{ "v = ", "{k.k = ", "1", "}", TOML_MAX_DEPTH / 2 },
		{ "", "k.", "k = 1", "", TOML_MAX_DEPTH },
		{ "[", "k.", "k]", "", TOML_MAX_DEPTH - 1 },
		{ "[a.b]\n", "k.", "k = []", "", TOML_MAX_DEPTH - 3 },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const size_t counts[] = { cases[i].deepest, cases[i].deepest + 1, 100000 };

		for (size_t j = 0; j < ARRAY_LEN(counts); j++) {
			AUTO_FREE char *text = nest(cases[i].head, cases[i].left, counts[j],
						    cases[i].middle, cases[i].right);
			bool refused = !parse(text) && strstr(error.what, "limit of 128");

			CU_ASSERT(j == 0 ? !error.what : refused);
		}
	}
}

TEST(one_string_can_fill_the_size_limit)
{
	size_t room = TOML_MAX_BYTES - strlen("v=''");
	AUTO_FREE char *full = nest("v='", "x", room, "'", "");
	AUTO_FREE char *over = nest("v='", "x", room + 1, "'", "");

	CU_ASSERT_EQUAL(value_of(full)->length, room);
	CU_ASSERT(!parse(over) && strstr(error.what, "16 MiB"));
}

TEST(a_duplicate_is_found_among_a_million_keys)
{
	const int count = 1000000;
	AUTO_FREE char *text = allocate((size_t)count + 1, sizeof("999999=1\n"));
	char *end = text;

	for (int i = 0; i < count; i++)
		end += sprintf(end, "%d=1\n", i);
	sprintf(end, "777=2\n");
	CU_ASSERT_PTR_NULL(parse(text));
	CU_ASSERT(error.at.line == count + 1 && error.other.line == 778);
}
