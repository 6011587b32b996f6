/*
 * One connection from the sandbox. The server gets no byte of it until the client's greeting has
 * been checked, or the server has spoken first, as no TLS or HTTP server does.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/client.h"
#include "executor/lib/net/relay.h"

enum { CLIENTS_TURN_MS = 250, SERVERS_TURN_MS = 3000 };

struct connection {
	struct host destination;
	struct stream *client, *server;
	enum protocol protocol;
	struct http_policy rules; /* if it speaks HTTP */
	int route;		  /* enum route */
	int awaited;	/* where the monitor will say whether it reached the server, or -1 */
	int reserved;	/* keeps a descriptor free until the server is asked for */
	bool by_sender; /* `server` is a sender */
	bool masks;	/* TLS ends here, so that the sender can put secrets in */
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

	if (connection->awaited >= 0)
		loop_close(connection->awaited);
	close_fd(&connection->reserved);
	free(connection->failure);
	free(connection);
}

/* A reset, so that the client cannot take it for an empty answer. */
static void drop(struct connection *connection)
{
	stream_reset_on_close(connection->client);
	stream_close(connection->client);
	stream_close(connection->server);
	release(connection);
}

static enum http_verdict judge_request(struct http_proxy *proxy, struct http_head *request,
				       void *data)
{
	struct connection *connection = data;

	if (connection->failure)
		return http_refuse(proxy, connection->failure_status, "%s", connection->failure);
	return check_request(proxy, request, &connection->destination);
}

static void serve_http(struct connection *connection)
{
	connection->rules.write_request = connection->by_sender ? request_write_records : NULL;
	if (connection->masks && !tls_accept(connection->client, &connection->destination))
		drop(connection);
	else
		http_proxy_start(connection->client, connection->server, &connection->rules,
				 connection);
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
	fail(connection, 403, report_refusal("refused", &connection->destination, "%s", why));
}

static void join(struct connection *connection)
{
	if (connection->masks || connection->protocol == PROTOCOL_HTTP) {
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
		connection->masks = connection->route & ROUTE_HAS_SECRET;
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

static void fail_to_reach(struct connection *connection, int error)
{
	fail(connection, 502,
	     report_failure("could not reach", &connection->destination, "%s", strerror(error)));
}

static void await_outcome(struct connection *connection)
{
	struct packet outcome;
	int fd, error;

	error = packet_receive(connection->awaited, &outcome, &fd, 1) ? 0 : errno;
	if (error == EAGAIN)
		return;
	loop_close(connection->awaited);
	connection->awaited = -1;
	connection->deadline = 0;
	if (error) {
		fail_to_reach(connection, error);
	} else if (outcome.code == OUTCOME_REFUSED || outcome.code == OUTCOME_FAILED) {
		fail(connection, outcome.code == OUTCOME_REFUSED ? 403 : 502,
		     format("%s", outcome.text));
	} else if (fd < 0) {
		fail_to_reach(connection, EMFILE);
	} else {
		connection->server = stream_open(fd);
		traffic_count(connection->server, &connection->destination);
		connection->by_sender = outcome.code == OUTCOME_SENDER;
		loop_watch(fd, advance, connection);
	}
}

static enum call way_out(const struct connection *connection)
{
	if (connection->masks)
		return CALL_REACH_WITH_SECRETS;
	return connection->protocol == PROTOCOL_HTTP ? CALL_REACH_FOR_HTTP : CALL_REACH;
}

/* The client's protocol decides how it is told of a failure, and may decide the way out. */
static void ask_for_server(struct connection *connection)
{
	bool silent = connection->protocol == PROTOCOL_UNDECIDED;
	bool matters = is_for_web(connection) || connection->route != 0;

	if (silent && matters && is_waiting(connection, CLIENTS_TURN_MS))
		return;
	close_fd(&connection->reserved);
	connection->awaited = monitor_descriptor(way_out(connection), &connection->destination);
	if (connection->awaited >= 0)
		loop_watch(connection->awaited, advance, connection);
	else
		fail_to_reach(connection, errno);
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

/* A client of TLS that has ended before its handshake can have nothing to deliver. */
static bool is_abandoned(const struct connection *connection)
{
	const struct stream *client = connection->client;

	return client->broken || (client->ended && connection->protocol == PROTOCOL_TLS);
}

/* A client that is slow with its hello may have been given a server that takes no secrets. */
static bool has_wrong_server(const struct connection *connection)
{
	return connection->masks && !connection->by_sender;
}

static void advance(void *data)
{
	struct connection *connection = data;
	bool is_checked = connection->protocol != PROTOCOL_UNDECIDED;

	while (stream_fill(connection->client, STREAM_CHUNK) || stream_flush(connection->client))
		continue;
	if (!is_checked && connection->awaited < 0 && !check_greeting(connection))
		return;
	if (is_abandoned(connection)) {
		drop(connection);
	} else if (connection->awaited >= 0) {
		await_outcome(connection);
	} else if (!connection->server || has_wrong_server(connection)) {
		stream_close(connection->server);
		connection->server = NULL;
		ask_for_server(connection);
	} else if (connection->protocol == PROTOCOL_TLS || connection->protocol == PROTOCOL_HTTP) {
		join(connection);
	} else {
		await_protocol(connection);
	}
}

void connection_continue(struct stream *client, const struct host *destination,
			 http_reader *read_request)
{
	struct connection *connection = allocate(1, sizeof(*connection));

	connection->destination = *destination;
	connection->route = monitor_number(CALL_ROUTE, destination);
	connection->awaited = -1;
	connection->reserved = dup(CHILD_CALLS_FD);
	connection->rules = (struct http_policy){ .read_request = read_request,
						  .request = judge_request,
						  .done = release };
	connection->client = client;
	client->in_sandbox = true;
	loop_watch(client->fd, advance, connection);
}

void connection_start(int fd, const struct host *destination)
{
	connection_continue(client_open(fd), destination, http_parse_request);
}
