/*
 * The filter between the sandbox's output and the user's terminal. It does no I/O.
 *
 * An escape sequence is kept back until it is whole, and is then judged and written anew. So the
 * terminal is never left inside one, and it cannot divide the bytes otherwise than this code did.
 */
#ifndef SNUG_ESCAPES_H
#define SNUG_ESCAPES_H

#include "executor/lib/util/buffer.h"

#define ESC "\033"
#define STRING_END ESC "\\"
#define TMUX_WRAPPER ESC "Ptmux;"
/* Every terminal answers this, after it has answered all that came before. */
#define STATUS_REQUEST ESC "[5n"
#define STATUS_ANSWER ESC "[0n"
/* A longer sequence is dropped. Pictures are the long ones. */
#define MAX_SEQUENCE_BYTES ((size_t)32 << 20)

enum escape_state { IN_TEXT, IN_ESCAPE, IN_CONTROL_SEQUENCE, IN_STRING, IN_STRING_AFTER_ESCAPE };

/* It starts as { 0 }. */
struct escapes {
	/* Set by the caller. */
	bool may_copy; /* to the clipboard */
	bool may_ask;  /* an answer would come to the relay, and not to the host's shell */

	/* Set here, and cleared by the caller. */
	struct buffer out;
	bool asked;		/* `out` has had something that the terminal may answer */
	size_t status_requests; /* how many times that was STATUS_REQUEST */
	bool dropped_copy, dropped_paste;

	bool on_alternate_screen;
	enum escape_state state;
	struct buffer sequence;
	unsigned int reporting;	    /* a bit for each mode that is on; see sequences.c */
	unsigned int continuations; /* bytes that the UTF-8 character still lacks */
	bool after_c1_lead;
};

/* escapes.c */
void escapes_feed(struct escapes *filter, const uint8_t *bytes, size_t length);
/* At the end of the output: closes what is open, and stops the terminal's unasked reports. */
void escapes_finish(struct escapes *filter);

/* sequences.c */
enum sequence_kind {
	SEQUENCE_SILENT,   /* known to get no answer */
	SEQUENCE_QUESTION, /* any other that may pass */
	SEQUENCE_COPY,
	SEQUENCE_PASTE, /* asks for the clipboard's content */
	SEQUENCE_REFUSED,
};

/* `sequence` is whole, with its ESC, and without the terminator of a string. */
enum sequence_kind sequence_kind(const char *sequence);
/* Notes if it switches the alternate screen, or a mode in which the terminal reports unasked. */
void sequence_note_modes(const char *sequence, struct escapes *filter);
/* Adds what switches those reports off. */
void sequence_end_modes(unsigned int reporting, struct buffer *out);

#endif
