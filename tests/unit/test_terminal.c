/* The filter of escape sequences in the terminal's relay. */
#include <string.h>

#include "executor/helpers/terminal/escapes.h"
#include "executor/lib/util/util.h"
#include "tests/unit/unit.h"

#define REPLACED "\xef\xbf\xbd"
#define WRAPPED(doubled) TMUX_WRAPPER doubled STRING_END

enum permission { NEITHER = 0, COPY = 1, ASK = 2, BOTH = COPY | ASK };

static struct escapes filtered(const char *text, enum permission may, size_t step)
{
	struct escapes filter = { .may_copy = may & COPY, .may_ask = may & ASK };

	for (size_t at = 0, length = strlen(text); at < length; at += step)
		escapes_feed(&filter, (const uint8_t *)text + at,
			     step < length - at ? step : length - at);
	escapes_finish(&filter);
	return filter;
}

/* Whole, and a byte at a time. */
static bool becomes(const char *text, enum permission may, const char *expected)
{
	struct escapes whole = filtered(text, may, strlen(text)), split = filtered(text, may, 1);
	bool same = strcmp(buffer_text(&whole.out), expected) == 0 &&
		    strcmp(buffer_text(&split.out), expected) == 0;

	buffer_clear(&whole.out);
	buffer_clear(&split.out);
	return same;
}

TEST(text_and_everyday_sequences_pass_unchanged)
{
	static const char *const cases[] = {
		"plain\r\n\t\b\a",
		"\xe2\x80\x9d"
		"52;c; \xc2\xa3 \xf0\x9f\x98\x9d \xff",
		ESC "[1;38:2::1:2:3mred" ESC "[m" ESC "(B" ESC "7" ESC "[?1049h" ESC "[2 q",
		ESC "]0;\xe2\x9c\xb3 title\a" ESC "]8;;https://a.test/?q" STRING_END,
		ESC "kwindow" STRING_END,
		WRAPPED(ESC ESC "]9;done\a"),
		WRAPPED(ESC ESC "_Ga=T;AAAA" ESC STRING_END),
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CU_ASSERT(becomes(cases[i], NEITHER, cases[i]));
}

TEST(a_copy_passes_only_where_it_is_allowed)
{
	static const char *const cases[][2] = {
		{ ESC "]52;c;YQ==\a", ESC "]52;c;YQ==\a" },
		{ ESC "]052;;YQ==" STRING_END, ESC "]052;;YQ==" STRING_END },
		{ ESC "\x7f]5\r2\x7f;c;Y\nQ==\a", ESC "]52;c;YQ==\a" },
		{ ESC "[1" ESC "]52;c;YQ==", ESC "]52;c;YQ==" STRING_END },
		{ WRAPPED(ESC ESC "]52;c;YQ==\a"), WRAPPED(ESC ESC "]52;c;YQ==\a") },
		{ ESC "P" ESC "]52;c;YQ==\a", ESC "]52;c;YQ==\a" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		CU_ASSERT(becomes(cases[i][0], BOTH, cases[i][1]));
		CU_ASSERT(becomes(cases[i][0], ASK, ""));
		CU_ASSERT(filtered(cases[i][0], ASK, 1).dropped_copy);
	}
}

TEST(reading_the_clipboard_or_the_title_never_passes)
{
	static const char *const cases[] = {
		ESC "]52;c;?\a",
		ESC "]52;?" STRING_END,
		ESC "]52;c;YQ==;?\a",
		ESC "] 52;c;?\a",
		ESC "]+52;c;?\a",
		ESC "]52x;c;?\a",
		ESC "]65588;c;?\a",
		ESC "]18446744073709551668;c;?\a",
		ESC "]5522;type=read;Lg==" STRING_END,
		ESC "]1337;Copy=:YQ==\a",
		ESC "]50;CopyToClipboard=\a",
		WRAPPED(ESC ESC "]52;c;?\a"),
		WRAPPED(ESC ESC "]9;a\a" ESC ESC "]52;c;?\a"),
		WRAPPED(ESC ESC "]5"),
		WRAPPED(ESC ESC "[6n"),
		ESC "P\xdd\x9d"
		    "52;c;?" STRING_END,
		ESC "[21t",
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CU_ASSERT(becomes(cases[i], BOTH, ""));
	CU_ASSERT(filtered(cases[0], BOTH, 1).dropped_paste);
}

TEST(no_c1_control_passes_or_can_be_put_together)
{
	CU_ASSERT(becomes("\xc2\x9d"
			  "52;c;?",
			  BOTH, REPLACED "52;c;?"));
	CU_ASSERT(becomes("\x9d"
			  "52;c;?",
			  BOTH, REPLACED "52;c;?"));
	CU_ASSERT(becomes("\xc2" ESC "[21t\x9b"
			  "6n",
			  BOTH,
			  REPLACED "\x9b"
				   "6n"));
	CU_ASSERT(becomes(ESC "]0;\xc2\x9c\a", BOTH, ESC "]0;" REPLACED "\a"));
}

TEST(nothing_is_left_open)
{
	CU_ASSERT(becomes("a" ESC, BOTH, "a"));
	CU_ASSERT(becomes("a" ESC "[1;", BOTH, "a"));
	CU_ASSERT(becomes(ESC "]0;a", BOTH, ESC "]0;a" STRING_END));
	CU_ASSERT(becomes(ESC "Pq#0" ESC "[m", BOTH, ESC "Pq#0" STRING_END ESC "[m"));
	CU_ASSERT(becomes(ESC "]0;a\x18\x18z", BOTH, "z"));
	CU_ASSERT(becomes(ESC "[1\nmz", BOTH, "\n" ESC "[1mz"));
	CU_ASSERT(becomes(ESC "]P1ff0000z", BOTH, ESC "]P1ff0000" STRING_END "z"));
}

TEST(a_question_passes_only_where_its_answer_can_be_caught)
{
	static const char *const cases[] = {
		ESC "[6n",
		ESC "[c",
		ESC "[>q",
		ESC "[?u",
		ESC "[?2026$p",
		ESC "[18t",
		ESC "Z",
		"\x05",
		ESC "]11;?\a",
		ESC "P$qm" STRING_END,
		ESC "_Gi=1;AAAA" STRING_END,
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		CU_ASSERT(becomes(cases[i], ASK, cases[i]));
		CU_ASSERT(becomes(cases[i], COPY, ""));
	}
}

TEST(the_status_request_has_one_spelling_and_is_counted)
{
	struct escapes filter = filtered(STATUS_REQUEST ESC "[05n" ESC "[5;n" ESC "[?5n" ESC
							    "[65541n" STATUS_REQUEST,
					 ASK, 1);

	CU_ASSERT_STRING_EQUAL(buffer_text(&filter.out), STATUS_REQUEST STATUS_REQUEST);
	CU_ASSERT(filter.asked && filter.status_requests == 2);
	buffer_clear(&filter.out);
}

TEST(a_sequence_past_the_limit_is_dropped_whole)
{
	static uint8_t part[1 << 16];
	struct escapes filter = { 0 };

	memset(part, 'A', sizeof(part));
	escapes_feed(&filter, (const uint8_t *)ESC "]0;", strlen(ESC "]0;"));
	for (size_t fed = 0; fed < MAX_SEQUENCE_BYTES; fed += sizeof(part))
		escapes_feed(&filter, part, sizeof(part));
	escapes_feed(&filter, (const uint8_t *)"\az", 2);
	CU_ASSERT_STRING_EQUAL(buffer_text(&filter.out), "z");
	buffer_clear(&filter.out);
}
