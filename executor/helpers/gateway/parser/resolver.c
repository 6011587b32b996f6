/* The sandbox's name server. It answers from the policy alone, and asks the host's nothing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/relay.h"

enum { MAX_FORWARDED = 256, PATIENCE_MS = 10000 };

/* A question that the sandbox, having the internet, could have put to the other server itself. */
struct forwarded {
	int fd;
	struct sockaddr_in client;
	long long deadline;
};

static int server = -1;
static bool forwarding;
static size_t forwarded_count;
static uint8_t datagram[UINT16_MAX];

static void reply(const void *bytes, size_t length, const struct sockaddr_in *client)
{
	sendto(server, bytes, length, 0, (const struct sockaddr *)client, sizeof(*client));
}

static void await_answer(void *data)
{
	struct forwarded *query = data;
	ssize_t length = recv(query->fd, datagram, sizeof(datagram), 0);
	long long left = query->deadline - loop_now();

	if (length < 0 && errno == EAGAIN && left > 0) {
		loop_wake(query->fd, (unsigned int)left);
		return;
	}
	if (length > 0)
		reply(datagram, (size_t)length, &query->client);
	loop_close(query->fd);
	free(query);
	forwarded_count--;
}

static void forward_datagram(struct reader message, const struct sockaddr_in *client)
{
	int fd = forwarded_count < MAX_FORWARDED ? monitor_descriptor(CALL_RESOLVER_UDP, NULL) : -1;
	struct forwarded *query;

	if (fd < 0)
		return;
	send(fd, message.next, message.left, 0);
	query = allocate(1, sizeof(*query));
	*query = (struct forwarded){ fd, *client, loop_now() + PATIENCE_MS };
	forwarded_count++;
	loop_watch(fd, await_answer, query);
}

/* Clients turn to TCP for an answer that was cut short, which the gateway's own never are. */
static void forward_connection(int client, void *data)
{
	int fd = monitor_descriptor(CALL_RESOLVER_TCP, NULL);
	struct stream *other;

	(void)data;
	if (fd < 0) {
		loop_close(client);
		return;
	}
	other = stream_open(fd);
	other->connecting = true;
	relay_start(stream_open(client), other);
}

static bool is_served(const struct dns_query *query)
{
	bool wants_address = query->type == DNS_TYPE_A || query->type == DNS_TYPE_AAAA;
	bool counts = wants_address && !dns_completes_pair(query);

	return query->is_host &&
	       monitor_number(counts ? CALL_JUDGE_ADDRESS : CALL_JUDGE_NAME, &query->name);
}

static void answer(struct reader message, const struct sockaddr_in *client)
{
	AUTO_BUFFER struct buffer out = { 0 };
	struct dns_query query;
	struct in_addr address;
	bool served;

	if (!dns_parse(message, &query))
		return;
	served = is_served(&query);
	if (!served && forwarding) {
		forward_datagram(message, client);
		return;
	}
	if (served)
		address = names_publish(&query.name);
	dns_write_answer(&query, served ? DNS_FOUND : DNS_NO_SUCH_NAME,
			 served && query.type == DNS_TYPE_A ? &address : NULL, &out);
	reply(out.data, out.length, client);
}

static void serve(void *data)
{
	(void)data;
	/* A new name needs descriptors for its listeners. */
	if (loop_make_room()) {
		loop_wake(server, 0);
		return;
	}
	for (size_t round = 0; round < RELAY_ROUNDS; round++) {
		struct sockaddr_in client = { 0 };
		socklen_t size = sizeof(client);
		ssize_t length = recvfrom(server, datagram, sizeof(datagram), 0,
					  (struct sockaddr *)&client, &size);

		if (length < 0)
			return;
		answer((struct reader){ datagram, (size_t)length }, &client);
	}
	loop_wake(server, 0);
}

void resolver_start(bool forward)
{
	struct host own = name_server(GATEWAY_ADDRESS);
	int listener = forward ? monitor_descriptor(CALL_LISTEN_TCP, &own) : -1;

	forwarding = forward;
	server = monitor_descriptor(CALL_LISTEN_UDP, &own);
	if (server < 0 || (forward && listener < 0))
		die("cannot answer DNS in the sandbox: %m; run `snugc doctor`");
	loop_watch(server, serve, NULL);
	loop_accept(listener, forward_connection, NULL);
}
