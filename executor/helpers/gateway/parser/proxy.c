/*
 * What https_proxy and http_proxy name under @net. It takes a client's first request only to learn
 * the destination. From there it is a connection like any other, and the monitor judges it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/client.h"

#define SCHEME "http://"
#define END_OF_HEAD "\r\n\r\n"
#define ACCEPTED "HTTP/1.1 200 Connection established\r\n\r\n"
#define REFUSED "HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

/* What follows the host and the port, if `target` is an http URL; else NULL. */
static const char *path_of_url(const char *target)
{
	if (strncasecmp(target, SCHEME, strlen(SCHEME)) != 0)
		return NULL;
	return target + strlen(SCHEME) + strcspn(target + strlen(SCHEME), "/?");
}

static bool is_for_tunnel(const struct http_head *request)
{
	return strcmp(request->method, "CONNECT") == 0;
}

static bool find_destination(const struct http_head *request, struct host *destination)
{
	const char *target = request->target, *path = path_of_url(target);

	if (is_for_tunnel(request))
		return host_parse_bytes(target, strlen(target), destination) && destination->port;
	if (!path || !host_parse_bytes(target + strlen(SCHEME),
				       (size_t)(path - target) - strlen(SCHEME), destination))
		return false;
	if (!destination->port)
		destination->port = PORT_HTTP;
	return true;
}

/* The client's next request may be for another host, so the connection ends with this one. */
bool proxy_read_request(struct http_parser *parser, struct buffer *in)
{
	struct http_head *head = &parser->head;
	AUTO_FREE char *target = NULL;
	const char *path;

	if (!http_parse_request(parser, in))
		return false;
	path = parser->has_head ? path_of_url(head->target) : NULL;
	if (!path)
		return true;
	target = format("%s%s", *path == '/' ? "" : "/", path);
	http_set_target(head, target);
	http_remove_header(head, "Proxy-Connection");
	http_remove_header(head, "Proxy-Authorization");
	head->keep_alive = false;
	return true;
}

static void refuse(struct stream *client)
{
	stream_write(client, REFUSED, strlen(REFUSED));
	stream_close(client);
}

/* A copy is parsed, since a request that is not for a tunnel is still to be passed on. */
static void serve_first_request(struct stream *client, size_t length)
{
	AUTO_BUFFER struct buffer copy = { 0 };
	struct http_parser request = { 0 };
	struct host destination;

	buffer_add(&copy, client->in.data, length);
	if (!http_parse_request(&request, &copy) || !request.has_head ||
	    !find_destination(&request.head, &destination)) {
		refuse(client);
	} else if (is_for_tunnel(&request.head)) {
		buffer_consume(&client->in, length);
		stream_write(client, ACCEPTED, strlen(ACCEPTED));
		connection_continue(client, &destination, http_parse_request);
	} else {
		connection_continue(client, &destination, proxy_read_request);
	}
	http_parser_clear(&request);
}

static void await_first_request(void *data)
{
	struct stream *client = data;
	const char *start, *end;

	while (stream_fill(client, HTTP_MAX_HEAD_BYTES))
		continue;
	start = buffer_text(&client->in);
	end = strstr(start, END_OF_HEAD);
	if (end)
		serve_first_request(client, (size_t)(end - start) + strlen(END_OF_HEAD));
	else if (client->ended || client->in.length >= HTTP_MAX_HEAD_BYTES)
		refuse(client);
}

static void accepted(int fd, void *unused)
{
	(void)unused;
	loop_watch(fd, await_first_request, client_open(fd));
}

void proxy_start(void)
{
	int listener = monitor_descriptor(CALL_LISTEN_AS_PROXY, NULL);

	if (listener < 0 && errno != ENOENT)
		die("cannot offer the host's proxy in the sandbox: %m; run `snugc doctor`");
	loop_accept(listener, accepted, NULL);
}
