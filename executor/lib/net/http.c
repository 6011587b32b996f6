#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/http.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/util/util.h"

enum request_stage { AWAITING_HEAD, COLLECTING, DEFERRED, STREAMING, SENT };
enum proxy_state { SERVING, SWITCHING, CLOSING };

/* One exchange at a time: a pipelined request waits, unparsed, until the one before is answered. */
struct http_proxy {
	struct stream *client, *server;
	const struct http_policy *policy;
	void *data;
	enum proxy_state state;
	enum request_stage stage;
	enum http_verdict verdict;
	bool responding; /* the client has the head of a final response */
	struct http_parser request, response;
};

static bool asks_for_head_only(const struct http_proxy *proxy)
{
	const char *method = proxy->request.head.method;

	return method && strcmp(method, "HEAD") == 0;
}

static bool begin_closing(struct http_proxy *proxy)
{
	proxy->state = CLOSING;
	stream_finish(proxy->client);
	return true;
}

enum http_verdict http_answer(struct http_proxy *proxy, int status, const char *headers,
			      const char *body)
{
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_format(&text,
		      "HTTP/1.1 %d %s\r\n%sContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
		      status, status < 400 ? "OK" : "Refused", headers, strlen(body),
		      asks_for_head_only(proxy) ? "" : body);
	/* In the middle of a response, closing is the only way left to say that it failed. */
	if (!proxy->responding && proxy->state == SERVING)
		stream_write(proxy->client, text.data, text.length);
	begin_closing(proxy);
	return HTTP_ANSWERED;
}

enum http_verdict http_refuse(struct http_proxy *proxy, int status, const char *fmt, ...)
{
	char message[2048];
	AUTO_FREE char *line = NULL;
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	if (proxy->policy->refusal) {
		proxy->policy->refusal(proxy, status, message);
		return HTTP_ANSWERED;
	}
	line = format("snug: %s\n", message);
	return http_answer(proxy, status,
			   "Content-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\n", line);
}

static bool give_up(struct http_proxy *proxy, int status, const char *why)
{
	http_refuse(proxy, status, "%s", why);
	return true;
}

/* Sends the head if asked to, and as much of the body as has been parsed. */
static bool pass_on(struct http_parser *message, http_writer *write, bool with_head,
		    struct stream *to)
{
	AUTO_BUFFER struct buffer bytes = { 0 };

	if (!write(message, with_head, &bytes))
		return false;
	buffer_clear(&message->body);
	stream_write(to, bytes.data, bytes.length);
	return true;
}

static bool pass_request_on(struct http_proxy *proxy, bool with_head)
{
	http_writer *write = proxy->policy->write_request;

	return pass_on(&proxy->request, write ? write : http_write, with_head, proxy->server);
}

static bool pass_response_on(struct http_proxy *proxy, bool with_head)
{
	if (proxy->response.complete && proxy->policy->trailers)
		proxy->policy->trailers(&proxy->response.trailers, proxy->data);
	return pass_on(&proxy->response, http_write, with_head, proxy->client);
}

void http_conclude(struct http_proxy *proxy, const char *headers, const char *body)
{
	if (proxy->state != SERVING || proxy->stage != SENT || proxy->response.complete)
		return;
	if (proxy->responding && proxy->response.head.framing == HTTP_CHUNKED) {
		buffer_add_text(&proxy->response.body, body);
		proxy->response.complete = true;
		pass_response_on(proxy, false);
	}
	http_answer(proxy, 200, headers, body);
	loop_wake(proxy->client->fd, 0);
}

static void await_response(struct http_proxy *proxy)
{
	http_parser_clear(&proxy->response);
	proxy->response.bodiless = asks_for_head_only(proxy);
}

static void pump(void *data);

static bool reach_server(struct http_proxy *proxy)
{
	if (proxy->server)
		return true;
	proxy->server = proxy->policy->connect(proxy->data);
	if (!proxy->server) {
		http_refuse(proxy, 502, "cannot reach the server: %s", strerror(errno));
		return false;
	}
	loop_watch(proxy->server->fd, pump, proxy);
	return true;
}

static void forward_request(struct http_proxy *proxy, enum http_verdict verdict)
{
	struct http_head *head = &proxy->request.head;

	if (verdict == HTTP_ANSWERED || verdict == HTTP_COLLECT || verdict == HTTP_DEFERRED ||
	    proxy->state != SERVING) {
		begin_closing(proxy);
		return;
	}
	if (!reach_server(proxy))
		return;
	if (verdict == HTTP_FORWARD || !head->upgrade) {
		head->upgrade = false;
		http_remove_header(head, "Upgrade");
	}
	proxy->verdict = verdict;
	proxy->stage = proxy->request.complete ? SENT : STREAMING;
	await_response(proxy);
	if (!pass_request_on(proxy, true))
		give_up(proxy, 400, "the request cannot be written as HTTP");
}

static void collect(struct http_proxy *proxy)
{
	struct http_parser *request = &proxy->request;
	enum http_verdict verdict;

	if (request->body.length > HTTP_MAX_COLLECTED_BYTES ||
	    (request->head.framing == HTTP_SIZED &&
	     request->head.length > HTTP_MAX_COLLECTED_BYTES)) {
		give_up(proxy, 413, "the request's body is over the limit of 1 MiB");
		return;
	}
	if (!request->complete)
		return;
	verdict = proxy->policy->body(proxy, &request->head, &request->body, proxy->data);
	if (request->head.framing != HTTP_UNFRAMED || request->body.length > 0)
		request->head.framing = HTTP_SIZED;
	request->head.length = request->body.length;
	if (verdict == HTTP_DEFERRED && !request->body.overflowed)
		proxy->stage = DEFERRED;
	else
		forward_request(proxy, request->body.overflowed ? HTTP_ANSWERED : verdict);
}

void http_resume(struct http_proxy *proxy, enum http_verdict verdict)
{
	if (verdict == HTTP_DEFERRED)
		return;
	forward_request(proxy, verdict);
	loop_wake(proxy->client->fd, 0);
}

static void judge(struct http_proxy *proxy)
{
	static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
	struct http_head *head = &proxy->request.head;
	enum http_verdict verdict;

	/* A server believes a host in the target over the Host header that was judged. */
	if (head->target[0] != '/' || strcmp(head->method, "CONNECT") == 0) {
		give_up(proxy, 400,
			"this is not a forward proxy: ask for a path that starts with /");
		return;
	}
	verdict = proxy->policy->request(proxy, head, proxy->data);
	if (verdict == HTTP_DEFERRED) {
		proxy->stage = DEFERRED;
		return;
	}
	if (verdict != HTTP_COLLECT) {
		forward_request(proxy, verdict);
		return;
	}
	proxy->stage = COLLECTING;
	if (http_header(head, "Expect") && !proxy->request.complete)
		stream_write(proxy->client, go_on, strlen(go_on));
	http_remove_header(head, "Expect");
	collect(proxy);
}

/* A server that streams without end learns this way that its client has left. */
static bool pass_client_end(struct http_proxy *proxy)
{
	if (proxy->stage != SENT)
		return begin_closing(proxy);
	if (proxy->server->finishing)
		return false;
	stream_finish(proxy->server);
	return true;
}

static bool read_request(struct http_proxy *proxy)
{
	if (proxy->policy->read_request)
		return proxy->policy->read_request(&proxy->request, &proxy->client->in);
	return http_parse_request(&proxy->request, &proxy->client->in);
}

static bool step_request(struct http_proxy *proxy)
{
	struct stream *client = proxy->client;
	bool changed = stream_fill(client, STREAM_CHUNK);

	if (proxy->stage == DEFERRED)
		return changed;
	if (client->in.length == 0)
		return (client->ended && pass_client_end(proxy)) || changed;
	if (proxy->stage == SENT || (proxy->server && proxy->server->out.length > 0))
		return changed;
	if (!read_request(proxy))
		return proxy->request.too_large
			       ? give_up(proxy, 431, "the headers are over the limit of 64 KiB")
			       : give_up(proxy, 400, "the request is not well-formed HTTP/1.1");
	if (proxy->stage == STREAMING) {
		proxy->stage = proxy->request.complete ? SENT : STREAMING;
		return pass_request_on(proxy, false) || begin_closing(proxy);
	}
	if (proxy->stage == COLLECTING)
		collect(proxy);
	else if (proxy->request.has_head)
		judge(proxy);
	return true;
}

/* After a 200 with a length the server goes on reading requests, and those must be judged. */
static bool server_left_http(const struct http_proxy *proxy)
{
	const struct http_head *head = &proxy->response.head;

	if (proxy->stage != SENT || proxy->verdict == HTTP_FORWARD)
		return false;
	return head->status == 101 || (proxy->verdict == HTTP_HIJACK && head->status == 200 &&
				       head->framing == HTTP_UNFRAMED && !proxy->response.bodiless);
}

static bool begin_response(struct http_proxy *proxy)
{
	struct http_head *head = &proxy->response.head;
	bool switching = server_left_http(proxy);
	bool final = head->status >= 200 || switching;

	if (head->status == 101 && !switching)
		return give_up(proxy, 502, "the server changed protocol unasked");
	if (proxy->policy->response)
		proxy->policy->response(&proxy->request.head, head, proxy->data);
	if (final && !switching && !proxy->request.head.keep_alive)
		head->keep_alive = false;
	if (!pass_response_on(proxy, true))
		return give_up(proxy, 502, "the response cannot be written as HTTP");
	proxy->responding = final;
	if (switching)
		proxy->state = SWITCHING;
	if (!final)
		await_response(proxy);
	return true;
}

static bool end_exchange(struct http_proxy *proxy)
{
	if (!proxy->response.head.keep_alive || proxy->server->broken)
		return begin_closing(proxy);
	if (proxy->stage != SENT)
		return proxy->server->ended && begin_closing(proxy);
	http_parser_clear(&proxy->request);
	http_parser_clear(&proxy->response);
	proxy->stage = AWAITING_HEAD;
	proxy->responding = false;
	return true;
}

static bool pass_server_end(struct http_proxy *proxy)
{
	int error = proxy->server->error;

	/* With no answer at all, a client knows to try again on a new connection. */
	if (!error || error == ECONNRESET || error == EPIPE)
		return begin_closing(proxy);
	http_refuse(proxy, 502, "cannot reach the server: %s", strerror(error));
	return true;
}

/* Returns whether the response has to wait for more of its body. */
static bool collect_response(struct http_proxy *proxy)
{
	struct http_parser *response = &proxy->response;

	if (!proxy->policy->collects || response->bodiless ||
	    !proxy->policy->collects(&response->head, proxy->data))
		return false;
	if (response->complete)
		proxy->policy->answer(&response->body, proxy->data);
	if (response->body.overflowed)
		return give_up(proxy, 502, "the response's body is over the limit of 4 MiB");
	if (response->complete) {
		response->head.framing = HTTP_SIZED;
		response->head.length = response->body.length;
	}
	return !response->complete;
}

static bool step_response(struct http_proxy *proxy)
{
	struct stream *server = proxy->server;
	bool changed = stream_flush(server);

	changed |= stream_fill(server, STREAM_CHUNK);
	if (proxy->stage == AWAITING_HEAD || proxy->stage == COLLECTING || proxy->stage == DEFERRED)
		return server->ended || server->in.length > 0 ? begin_closing(proxy) : changed;
	if (proxy->response.complete)
		return end_exchange(proxy) || changed;
	if (server->in.length == 0)
		return server->ended ? pass_server_end(proxy) : changed;
	if (proxy->client->out.length > 0)
		return changed;
	if (!http_parse_response(&proxy->response, &server->in))
		return give_up(proxy, 502,
			       "the response is not HTTP/1 with at most 300 KiB of headers");
	if (proxy->responding)
		return pass_response_on(proxy, false) || begin_closing(proxy);
	return !proxy->response.has_head || collect_response(proxy) || begin_response(proxy);
}

/* Closing a socket that has unread bytes would reset it, and the client might lose the answer. */
static bool step_closing(struct http_proxy *proxy)
{
	stream_close(proxy->server);
	proxy->server = NULL;
	buffer_clear(&proxy->client->in);
	return stream_fill(proxy->client, STREAM_CHUNK);
}

/* A client that has gone can get no answer, but what it sent before is still passed on. */
static bool is_request_under_way(const struct http_proxy *proxy)
{
	const struct stream *client = proxy->client;

	return proxy->stage == DEFERRED ||
	       (proxy->stage != SENT && (client->in.length > 0 || !client->ended)) ||
	       (proxy->server && proxy->server->out.length > 0);
}

static bool step(struct http_proxy *proxy)
{
	bool changed = stream_flush(proxy->client);

	if (proxy->state == SERVING && proxy->client->broken && !is_request_under_way(proxy))
		begin_closing(proxy);
	if (proxy->state == SERVING)
		changed |= step_request(proxy);
	if (proxy->state == SERVING && proxy->server)
		changed |= step_response(proxy);
	if (proxy->state == CLOSING)
		changed |= step_closing(proxy);
	return changed;
}

static void release(struct http_proxy *proxy)
{
	if (proxy->policy->done)
		proxy->policy->done(proxy->data);
	http_parser_clear(&proxy->request);
	http_parser_clear(&proxy->response);
	free(proxy);
}

static void pump(void *data)
{
	struct http_proxy *proxy = data;
	struct stream *client = proxy->client;
	bool changed = true;

	for (size_t round = 0; changed && round < RELAY_ROUNDS; round++)
		changed = step(proxy) && proxy->state != SWITCHING;
	if (proxy->state == SWITCHING) {
		relay_start(client, proxy->server);
		release(proxy);
	} else if (proxy->state == CLOSING &&
		   (client->broken || (client->finished && client->ended))) {
		stream_close(client);
		release(proxy);
	} else if (changed) {
		loop_wake(client->fd, 0);
	}
}

void http_proxy_start(struct stream *client, struct stream *server,
		      const struct http_policy *policy, void *data)
{
	struct http_proxy *proxy = allocate(1, sizeof(*proxy));

	*proxy = (struct http_proxy){
		.client = client, .server = server, .policy = policy, .data = data
	};
	loop_watch(client->fd, pump, proxy);
	if (server)
		loop_watch(server->fd, pump, proxy);
}
