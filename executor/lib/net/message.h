/* HTTP/1.x messages: parsed by llhttp, held as fields, and written anew. */
#ifndef SNUG_MESSAGE_H
#define SNUG_MESSAGE_H

#include <llhttp.h>

#include "executor/lib/util/buffer.h"

#define HTTP_MAX_HEAD_BYTES ((size_t)64 << 10)

enum http_framing { HTTP_UNFRAMED, HTTP_SIZED, HTTP_CHUNKED };

struct http_header {
	char *name, *value;
};

/*
 * No string holds a control character but tab, and all are the head's own, from malloc.
 * Content-Length, Transfer-Encoding and Connection are never among the headers: they are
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

MUST_CHECK bool http_write_head(const struct http_head *head, struct buffer *out);
/* A piece of the body, framed as the head says; `last` ends it. */
void http_write_body(const struct http_head *head, struct reader piece, bool last,
		     struct buffer *out);

/* Reads one message. It must not be moved once started. Trailers are dropped. */
struct http_parser {
	struct http_head head;
	struct buffer body; /* decoded so far; the caller consumes it */
	bool has_head;
	bool complete;
	bool bodiless;	/* set it for the answer to HEAD; the parser does for 1xx, 204 and 304 */
	bool too_large; /* why it failed, if the head passed its limit */
	size_t head_bytes;
	struct buffer name, text;
	llhttp_t llhttp;
};

/* Takes a zeroed or used parser. `type` is HTTP_REQUEST or HTTP_RESPONSE. */
void http_parser_start(struct http_parser *parser, llhttp_type_t type);
void http_parser_clear(struct http_parser *parser);
/* Consumes from `in`, never past the end of the message. False if that is malformed. */
MUST_CHECK bool http_parse(struct http_parser *parser, struct buffer *in);

#endif
