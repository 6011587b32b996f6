/* How a verb prints its result: paged and coloured on a terminal, plain elsewhere, or as JSON. */
#ifndef SNUG_OUTPUT_H
#define SNUG_OUTPUT_H

#include "executor/lib/util/util.h"

/*
 * Sends stdout through $PAGER (or less) until output_end, if stdout is a terminal. The pager is a
 * host program: it may lie neither in the current directory nor in `writable`, which may be NULL.
 */
void output_begin(json_t *writable);
/* Waits for the pager. Dies if the output could not be written. */
void output_end(void);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };

/* The escape that starts a style (STYLE_PLAIN ends it); "" off a terminal or with NO_COLOR. */
const char *output_style(enum style style);
/* The terminal's columns, at most 100; 80 without one. */
size_t output_width(void);

/* Prints untrusted text in a style. Controls, newlines among them, are shown as escapes. */
void output_text(enum style style, const char *text);
/*
 * The same, folded at spaces to output_width and ended with a newline. The caller has printed
 * `column` cells of the first line; later lines are indented by `indent`.
 */
void output_wrapped(enum style style, const char *text, size_t column, size_t indent);
/* A word as a shell would need it, not yet escaped; and a rounded size. Each is to be freed. */
char *output_quoted(const char *word);
char *output_size(json_int_t bytes);
/* The cells that output_text would fill. */
size_t output_cells(const char *text);

/* For tables. `shown` is text that output_escaped has made. */
bool output_is_terminal(void);
/*
 * What output_text would print, for the caller to free. A cell also has no run of spaces, which
 * parts columns, and no OUTPUT_NOTE_MARK.
 */
char *output_escaped(const char *text, bool as_cell);
#define OUTPUT_NOTE_MARK 0x2190 /* the arrow of "← unknown" */
/* How many of its first `length` bytes fit in `room` cells; `cells` is what they fill. */
size_t output_fit(const char *shown, size_t length, size_t room, size_t *cells);
void output_shown(enum style style, const char *shown, size_t length);
/* Like output_wrapped, without the last newline. Returns the column where it ends. */
size_t output_folded(enum style style, const char *shown, size_t column, size_t indent);

/* Prints `value`, indented and in ASCII, and releases it. Needs no output_begin. */
void output_json(json_t *value);
/* A JSON string for any bytes: if they are not UTF-8, it holds them escaped. */
json_t *output_string(const char *text);

#endif
