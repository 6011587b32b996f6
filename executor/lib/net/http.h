/*
 * An HTTP/1.1 proxy between one client and one server. Every request on the connection is judged,
 * and the server sees only what was parsed and written anew. Bodies stream both ways, and a head
 * is passed on as soon as it is whole.
 */
#ifndef SNUG_HTTP_H
#define SNUG_HTTP_H

#include "executor/lib/net/message.h"
#include "executor/lib/net/stream.h"

#define HTTP_MAX_COLLECTED_BYTES ((size_t)1 << 20)

struct http_proxy;

enum http_verdict {
	HTTP_ANSWERED, /* what http_answer and http_refuse return */
	HTTP_FORWARD,  /* and take out any request to upgrade */
	HTTP_UPGRADE,  /* forward; once the server says 101, relay raw bytes */
	HTTP_HIJACK,   /* the same, and also after a 200 that has no framing */
	HTTP_COLLECT,  /* read the whole body, then ask `body` */
	HTTP_DEFERRED, /* http_resume will bring the verdict */
};

/* As http_parse_request and http_write. */
typedef bool http_reader(struct http_parser *parser, struct buffer *in);
typedef bool http_writer(const struct http_parser *message, bool with_head, struct buffer *out);

/* `data` is what http_proxy_start was given. Only `request` is required. */
struct http_policy {
	/* May change the head. Its target starts with "/", and it has at most one Host. */
	enum http_verdict (*request)(struct http_proxy *proxy, struct http_head *request,
				     void *data);
	/* May change both; the length is set afterwards. A body past the limit gets 413 instead. */
	enum http_verdict (*body)(struct http_proxy *proxy, struct http_head *request,
				  struct buffer *body, void *data);
	/* May change the head of a response, an interim one included. */
	void (*response)(const struct http_head *request, struct http_head *response, void *data);
	/* May change the headers that follow a response's body. */
	void (*trailers)(struct http_head *trailers, void *data);
	/* If this says so, a response is read whole, and `answer` may change its body. */
	bool (*collects)(const struct http_head *response, void *data);
	void (*answer)(struct buffer *body, void *data);
	/* Makes the server's stream when a request first needs it. NULL (with errno) gives 502. */
	struct stream *(*connect)(void *data);
	/* No callback follows this one: the connection is closed, or has become a raw relay. */
	void (*done)(void *data);
	/* Words the refusals, the proxy's own included, through http_answer. Default: plain text.
	 */
	void (*refusal)(struct http_proxy *proxy, int status, const char *message);
	/* For a client that sends, or a server that takes, requests in another form than HTTP's. */
	http_reader *read_request;
	http_writer *write_request;
};

/* Takes over the streams, with what they have buffered. `server` is NULL if `connect` is set. */
void http_proxy_start(struct stream *client, struct stream *server,
		      const struct http_policy *policy, void *data);

/* Do not call it after `done`, which comes if the client leaves meanwhile. */
void http_resume(struct http_proxy *proxy, enum http_verdict verdict);

/* Ends a forwarded exchange with a 200, or with `body` as the rest of a chunked response. */
void http_conclude(struct http_proxy *proxy, const char *headers, const char *body);

/* Answers in the server's place, then closes. `headers` is "" or lines that end in "\r\n". */
enum http_verdict http_answer(struct http_proxy *proxy, int status, const char *headers,
			      const char *body);
__attribute__((format(printf, 3, 4))) enum http_verdict
http_refuse(struct http_proxy *proxy, int status, const char *fmt, ...);

#endif
