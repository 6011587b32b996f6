/* Makes any bytes safe to show: nothing in the result moves the cursor, hides or reorders text. */
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "compiler/report/output.h"

/* The caller's locale must not decide what is a control. Returns the one to go back to. */
static locale_t use_utf8(void)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	return uselocale(utf8);
}

/* Characters that fill a cell and leave it blank, so that they pass for a space or for nothing. */
static bool is_blank(wchar_t c)
{
	static const wchar_t blanks[] = { 0xa0,	  0xad,	  0x115f, 0x1160, 0x2007,
					  0x202f, 0x2800, 0x3164, 0xffa0, 0 };

	return wcschr(blanks, c) || iswspace((wint_t)c);
}

/* Of the characters with no width, only accents and vowel signs leave a mark. */
static bool is_visible(wchar_t c)
{
	if (c < 0x80)
		return c >= ' ' && c <= '~';
	if (!iswprint((wint_t)c) || is_blank(c))
		return false;
	return wcwidth(c) > 0 || iswalpha((wint_t)c) || (c >= 0x300 && c < 0x34f);
}

/* Returns the bytes that the first character takes; *c is -1 if they are not UTF-8. */
static size_t decode(const char *text, wchar_t *c)
{
	mbstate_t state = { 0 };
	size_t length = mbrtowc(c, text, strnlen(text, 4), &state);

	if (length >= 1 && length <= 4 && *c <= 0x10ffff)
		return length;
	*c = (wchar_t)-1;
	return 1;
}

char *output_escaped(const char *text, bool as_cell)
{
	locale_t callers = use_utf8();
	char *shown = allocate(strlen(text) + 1, sizeof("\\xNN"));
	char *end = shown;

	for (const char *next = text; *next;) {
		wchar_t c;
		size_t length = decode(next, &c);
		bool is_gap = c == ' ' && (next == text || next[-1] == ' ' || !next[1]);

		if (c == '\n' || c == '\t')
			end = stpcpy(end, c == '\n' ? "\\n" : "\\t");
		else if (length == 1 && (c == (wchar_t)-1 || !is_visible(c) || (as_cell && is_gap)))
			end += sprintf(end, "\\x%02x", (unsigned char)*next);
		else if (!is_visible(c) || (as_cell && c == OUTPUT_NOTE_MARK))
			end += sprintf(end, "\\u{%04x}", (unsigned int)c);
		else
			end = mempcpy(end, next, length);
		next += length;
	}
	uselocale(callers);
	return shown;
}

size_t output_fit(const char *shown, size_t length, size_t room, size_t *cells)
{
	locale_t callers = use_utf8();
	size_t used = 0;

	for (*cells = 0; used < length;) {
		wchar_t c;
		size_t bytes = decode(shown + used, &c);
		size_t width = wcwidth(c) < 0 ? 1 : (size_t)wcwidth(c);

		if (*cells + width > room)
			break;
		*cells += width;
		used += bytes;
	}
	uselocale(callers);
	return used;
}

size_t output_cells(const char *text)
{
	AUTO_FREE char *shown = output_escaped(text, false);
	size_t cells;

	output_fit(shown, strlen(shown), SIZE_MAX, &cells);
	return cells;
}

json_t *output_string(const char *text)
{
	json_t *string = json_string(text);
	AUTO_FREE char *shown = string ? NULL : output_escaped(text, false);

	return string ? string : json_string(shown);
}

char *output_quoted(const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=/.,:@%";
	char *quoted, *end;

	if (*word && !word[strspn(word, plain)])
		return format("%s", word);
	quoted = allocate(strlen(word) + 1, strlen("'\\''"));
	end = stpcpy(quoted, "'");
	for (; *word; word++)
		if (*word == '\'')
			end = stpcpy(end, "'\\''");
		else
			*end++ = *word;
	*end = '\'';
	return quoted;
}
