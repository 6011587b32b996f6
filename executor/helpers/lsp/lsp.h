/*
 * The filter of `snug --lsp`. It is no service: it runs inside the sandbox, as the command, and
 * becomes the language server. The editor's process id means nothing there, and a server that
 * watches it would take the editor for dead.
 */
#ifndef SNUG_LSP_H
#define SNUG_LSP_H

#include "executor/lib/util/buffer.h"

#define LSP_MAX_HEADER ((size_t)8 << 10)
/* A longer message passes without a look. */
#define LSP_MAX_BODY ((size_t)64 << 20)
/* The most that one call of frames_feed takes. */
#define LSP_MAX_FEED ((size_t)64 << 10)

/* The editor's stream of messages. Starts as { 0 }. */
struct frames {
	struct buffer held; /* the start of a message */
	struct buffer out;  /* for the server; the caller empties it after each call */
	size_t passing;	    /* how much more passes as it comes */
};

/* frames.c. From a header that cannot be read onwards, all passes. False if memory runs out. */
bool frames_feed(struct frames *frames, const void *bytes, size_t length);
/* At the end of the stream: lets an unfinished message pass. */
void frames_finish(struct frames *frames);

/* request.c. If `body` is an `initialize` request with a number as its processId: that number. */
bool find_process_id(struct reader body, struct reader *number);

#endif
