/* HTTP/1.x messages: parsed, held as fields, and written anew. */
#ifndef SNUG_MESSAGE_H
#define SNUG_MESSAGE_H

#include <llhttp.h>

#include "executor/lib/util/buffer.h"

#define HTTP_MAX_HEAD_BYTES ((size_t)64 << 10)
/* As much as curl takes. */
#define HTTP_MAX_RESPONSE_HEAD_BYTES ((size_t)300 << 10)

enum http_framing { HTTP_UNFRAMED, HTTP_SIZED, HTTP_CHUNKED };

struct http_header {
	char *name, *value;
};

/*
 * No string holds a control character but tab, and all are the head's own, from malloc.
 * Content-Length, Connection and the coding "chunked" are never among the headers: they are
 * written from the fields below, so that no two parsers can disagree on where a message ends.
 */
struct http_head {
	const char *method; /* static; NULL in a response */
	char *target;	    /* as sent, not decoded; in a response, the reason phrase */
	int status;
	int minor_version;
	struct http_header *headers;
	size_t header_count;
	enum http_framing framing;
	uint64_t length; /* if HTTP_SIZED */
	bool keep_alive;
	bool upgrade; /* it has an Upgrade header that Connection names */
};

/* Names match in any letter case. The first such header's value, or NULL. */
const char *http_header(const struct http_head *head, const char *name);
/* These copy their strings. A head with a control character in it is never written. */
void http_add_header(struct http_head *head, const char *name, const char *value);
void http_set_header(struct http_head *head, const char *name, const char *value);
/* Every header of that name, or all if it is NULL. */
void http_remove_header(struct http_head *head, const char *name);
void http_set_target(struct http_head *head, const char *target);
void http_head_clear(struct http_head *head);
/* Whether no string in it could end its line or its field. */
bool http_is_well_formed(const struct http_head *head);

/* One message, as far as it has been read. A zeroed one is ready, and must not move once used. */
struct http_parser {
	struct http_head head;
	struct buffer body;	   /* decoded so far; the caller consumes it */
	struct http_head trailers; /* only its headers are used, and only for a response */
	bool has_head;
	bool complete;
	bool bodiless;	/* set it for the answer to HEAD; the parser does for 1xx, 204 and 304 */
	bool too_large; /* why it failed, if the head passed its limit */

	/* These are the reader's own. */
	int stage;
	size_t head_bytes;
	uint64_t body_bytes;
	uint64_t awaited;
	struct buffer name, text;
	llhttp_t llhttp;
};

/* Makes it ready for another message. */
void http_parser_clear(struct http_parser *parser);
/* Each consumes all of `in`, or up to the end of the message. False if that is malformed. */
MUST_CHECK bool http_parse_request(struct http_parser *parser, struct buffer *in);
MUST_CHECK bool http_parse_response(struct http_parser *parser, struct buffer *in);
/* For a reader: moves up to `awaited` bytes from `in` to the body. False if that is full. */
MUST_CHECK bool http_take_body(struct http_parser *parser, struct reader *in);

/* Writes the head if asked to, what `body` holds, and the end if the message is complete. */
MUST_CHECK bool http_write(const struct http_parser *message, bool with_head, struct buffer *out);

#endif
