/* Says where a mistake is, what it is, and what to try. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/profile/diag.h"

#define MOST_ERRORS 50
#define SHOWN_BEFORE_CARET 72
#define SHOWN_IN_ALL 120

static FILE *stream(const struct compiler *c)
{
	return c->messages ? c->messages : stderr;
}

static void put_escaped(FILE *out, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		fprintf(out, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", *at);
}

/* One cell for each byte aligns the caret, and keeps escapes off the terminal. */
static void put_line(FILE *out, struct location at)
{
	size_t caret = at.column > 0 ? (size_t)at.column - 1 : 0;
	size_t start = caret > SHOWN_BEFORE_CARET ? caret - SHOWN_BEFORE_CARET : 0;
	const unsigned char *text = (const unsigned char *)at.text + strnlen(at.text, start);
	size_t i = 0;

	fputs(start ? "  ..." : "  ", out);
	for (; i < SHOWN_IN_ALL && text[i] && text[i] != '\n' && text[i] != '\r'; i++)
		fputc(text[i] == '\t'			 ? ' '
		      : text[i] >= ' ' && text[i] <= '~' ? text[i]
							 : '?',
		      out);
	fprintf(out, "%s\n  %*s^\n", i == SHOWN_IN_ALL ? "..." : "",
		(int)(caret - start) + (start ? 3 : 0), "");
}

__attribute__((format(printf, 4, 0))) static void
report(struct compiler *c, struct location at, const char *kind, const char *fmt, va_list args)
{
	FILE *out = stream(c);
	char message[2048];

	vsnprintf(message, sizeof(message), fmt, args);
	if (c->muted)
		return;
	if (kind) {
		put_escaped(out, at.file ? at.file : program_name);
		if (at.line)
			fprintf(out, ":%d:%d", at.line, at.column);
		fprintf(out, ": %s: ", kind);
	} else {
		fputs("  hint: ", out);
	}
	put_escaped(out, message);
	fputc('\n', out);
	if (at.text)
		put_line(out, at);
	fflush(out);
}

bool diag_full(const struct compiler *c)
{
	return c->errors > MOST_ERRORS;
}

void diag_error(struct compiler *c, struct location at, const char *fmt, ...)
{
	va_list args;

	if (++c->errors == MOST_ERRORS + 1)
		fprintf(stream(c), "%s: there are more errors; mend these first\n", program_name);
	c->muted = diag_full(c);
	va_start(args, fmt);
	report(c, at, "error", fmt, args);
	va_end(args);
}

void diag_warning(struct compiler *c, struct location at, const char *fmt, ...)
{
	va_list args;

	c->muted = c->request.quiet || diag_full(c);
	va_start(args, fmt);
	report(c, at, "warning", fmt, args);
	va_end(args);
}

void diag_note(struct compiler *c, struct location at, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(c, at, "note", fmt, args);
	va_end(args);
}

void diag_hint(struct compiler *c, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(c, NOWHERE, NULL, fmt, args);
	va_end(args);
}

void diag_offer_grant(struct compiler *c, const char *lines)
{
	AUTO_FREE char *command = NULL;

	if (!c->muted && !c->request.portable && !c->project.text)
		command = grant_command(grant_site_of(c->plan, c->variables), lines);
	if (command)
		fprintf(stream(c), "  hint: or run: %s\n", command);
}
