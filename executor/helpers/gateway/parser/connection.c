/*
 * One connection from the sandbox. The server gets no byte of it until the client's greeting has
 * been checked, or the server has spoken first, as no TLS or HTTP server does.
 */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/net/relay.h"

enum { CLIENTS_TURN_MS = 250, SERVERS_TURN_MS = 3000 };

struct connection {
	struct host destination;
	struct stream *client, *server;
	enum protocol protocol;
	bool reaching;			  /* until the callback, the connection must not be freed */
	const struct upstream *forwarder; /* the host's proxy, if it takes whole requests */
	bool masks;			  /* TLS ends here, and secrets are swapped in */
	long long deadline;
	char *failure;
	int failure_status;
};

static bool is_for_web(const struct connection *connection)
{
	return !host_as_rule(&connection->destination).port;
}

static void release(void *data)
{
	struct connection *connection = data;

	free(connection->failure);
	free(connection);
}

/* A reset, so that the client cannot take it for an empty answer. */
static void drop(struct connection *connection)
{
	static const struct linger reset = { .l_onoff = 1 };

	setsockopt(connection->client->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	stream_close(connection->client);
	stream_close(connection->server);
	release(connection);
}

static bool names_destination(const char *header, const struct host *destination)
{
	struct host named;

	return header && host_parse_bytes(header, strlen(header), &named) &&
	       strcmp(named.name, destination->name) == 0 &&
	       (!named.port || named.port == destination->port);
}

static void address_to_proxy(struct http_head *request, const struct connection *connection)
{
	const struct upstream *proxy = connection->forwarder;
	AUTO_FREE char *url = NULL;

	if (!proxy)
		return;
	url = format("http://%s%s", host_text(&connection->destination).text, request->target);
	http_set_target(request, url);
	if (proxy->authorization)
		http_set_header(request, "Proxy-Authorization", proxy->authorization);
}

static bool adds_credentials(const struct connection *connection)
{
	return connection->masks || (connection->forwarder && connection->forwarder->authorization);
}

/* After any other upgrade, such as h2c, further requests would go unchecked. */
static enum http_verdict allow_only_websocket(struct http_head *request)
{
	const char *upgrade = http_header(request, "Upgrade");

	if (!upgrade || strcasecmp(upgrade, "websocket") != 0)
		return HTTP_FORWARD;
	/* A second such header would offer the server another protocol. */
	http_set_header(request, "Upgrade", upgrade);
	return HTTP_UPGRADE;
}

static enum http_verdict judge_request(struct http_proxy *proxy, struct http_head *request,
				       void *data)
{
	struct connection *connection = data;
	const struct host *destination = &connection->destination;
	const char *host = http_header(request, "Host");

	if (connection->failure)
		return http_refuse(proxy, connection->failure_status, "%s", connection->failure);
	if (!host && request->minor_version == 0)
		http_add_header(request, "Host", host_text(destination).text);
	else if (!names_destination(host, destination))
		connection->failure =
			note_failure("refused a request to", destination,
				     "its Host header is for \"%.100s\"", host ? host : "");
	if (connection->failure)
		return http_refuse(proxy, 403, "%s", connection->failure);
	if (adds_credentials(connection) && strcmp(request->method, "TRACE") == 0)
		return http_refuse(proxy, 405, "TRACE would send a secret back");
	if (connection->masks && !swap_in_secrets(request, destination))
		return http_refuse(proxy, 431, "with the secrets, the headers are over 64 KiB");
	address_to_proxy(request, connection);
	return allow_only_websocket(request);
}

static void judge_response(const struct http_head *request, struct http_head *response, void *data)
{
	struct connection *connection = data;

	(void)request;
	if (connection->masks)
		swap_out_secrets(response, &connection->destination);
}

static void serve_http(struct connection *connection)
{
	static const struct http_policy rules = { .request = judge_request,
						  .response = judge_response,
						  .done = release };

	if (connection->masks)
		tls_accept(connection->client, &connection->destination);
	http_proxy_start(connection->client, connection->server, &rules, connection);
}

/* Takes `words`. A client that speaks HTTP is told them. */
static void fail(struct connection *connection, int status, char *words)
{
	connection->failure = words;
	connection->failure_status = status;
	if (connection->protocol != PROTOCOL_HTTP && !connection->masks) {
		drop(connection);
		return;
	}
	stream_close(connection->server);
	connection->server = NULL;
	serve_http(connection);
}

static void refuse(struct connection *connection, const char *why)
{
	fail(connection, 403, note_failure("refused", &connection->destination, "%s", why));
}

static void verify_server(void *data)
{
	struct connection *connection = data;
	const char *failure;

	if (!tls_handshake(connection->server, &failure))
		return;
	if (failure)
		fail(connection, 502,
		     note_failure("sent nothing to", &connection->destination,
				  "TLS failed (%s); if a private authority signs for it, name that "
				  "in SSL_CERT_FILE",
				  failure));
	else
		serve_http(connection);
}

static void join(struct connection *connection)
{
	if (connection->masks) {
		tls_connect(connection->server, &connection->destination);
		loop_watch(connection->client->fd, verify_server, connection);
		loop_watch(connection->server->fd, verify_server, connection);
	} else if (connection->protocol == PROTOCOL_HTTP) {
		serve_http(connection);
	} else {
		relay_start(connection->client, connection->server);
		release(connection);
	}
}

/* Returns false after refusing the connection. */
static bool check_greeting(struct connection *connection)
{
	const struct host *destination = &connection->destination;
	struct stream *client = connection->client;
	AUTO_FREE char *why = NULL;
	struct host asked;

	while (stream_fill(client, STREAM_CHUNK))
		continue;
	connection->protocol = greeting_classify(buffer_reader(&client->in), &asked);
	if (connection->protocol == PROTOCOL_UNDECIDED && client->in.length >= STREAM_CHUNK)
		why = format("its first message is over the limit of 64 KiB");
	else if (connection->protocol == PROTOCOL_BAD_TLS)
		why = format("its TLS hello is not well-formed");
	else if (connection->protocol != PROTOCOL_TLS)
		return true;
	else if (asked.name[0] && strcmp(asked.name, destination->name) != 0)
		why = format("its TLS hello is for %s", asked.name);
	else if (!asked.name[0] && destination->kind == HOST_NAME && is_for_web(connection))
		why = format("its TLS hello names no server");
	if (why)
		refuse(connection, why);
	else
		connection->masks = has_secret(destination);
	return !why;
}

/* Whether the present wait goes on; if so, its end will be noticed. */
static bool is_waiting(struct connection *connection, unsigned int milliseconds)
{
	long long now = loop_now();

	if (!connection->deadline)
		connection->deadline = now + milliseconds;
	if (now < connection->deadline)
		loop_wake(connection->client->fd, (unsigned int)(connection->deadline - now));
	return now < connection->deadline;
}

static void advance(void *data);

static void reached(struct reached result, void *data)
{
	struct connection *connection = data;

	connection->reaching = false;
	connection->deadline = 0;
	connection->server = result.server;
	connection->forwarder = result.forwarder;
	if (result.server)
		loop_watch(result.server->fd, advance, connection);
	else
		fail(connection, result.refused ? 403 : 502, result.failure);
}

/* The client's protocol decides how it is told of a failure, and may decide the way out. */
static void await_server(struct connection *connection)
{
	const struct host *destination = &connection->destination;
	bool silent = connection->protocol == PROTOCOL_UNDECIDED;
	bool matters = is_for_web(connection) ||
		       upstream_for(destination, true) != upstream_for(destination, false);

	if (silent && matters && is_waiting(connection, CLIENTS_TURN_MS))
		return;
	connection->reaching = true;
	reach(destination, connection->protocol == PROTOCOL_HTTP, reached, connection);
}

/* On the web's ports, what cannot be checked passes only to a server that is plainly another kind.
 */
static void await_protocol(struct connection *connection)
{
	struct stream *server = connection->server;
	bool spoke = connection->protocol == PROTOCOL_OTHER || connection->client->ended;

	stream_fill(server, STREAM_CHUNK);
	if (server->in.length > 0 || server->ended || (spoke && !is_for_web(connection)))
		join(connection);
	else if (spoke && connection->client->in.length == 0)
		drop(connection);
	else if (spoke && !is_waiting(connection, SERVERS_TURN_MS))
		refuse(connection, "on that port a client must speak TLS or HTTP/1");
}

static void advance(void *data)
{
	struct connection *connection = data;

	if (connection->reaching ||
	    (connection->protocol == PROTOCOL_UNDECIDED && !check_greeting(connection)))
		return;
	if (connection->client->broken)
		drop(connection);
	else if (!connection->server)
		await_server(connection);
	else if (connection->protocol == PROTOCOL_TLS || connection->protocol == PROTOCOL_HTTP)
		join(connection);
	else
		await_protocol(connection);
}

void connection_start(int fd, const struct host *destination)
{
	struct connection *connection = allocate(1, sizeof(*connection));

	connection->destination = *destination;
	connection->client = stream_open(fd);
	loop_watch(fd, advance, connection);
}
