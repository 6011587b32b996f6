/* The sandbox's name server. It answers from the policy alone, and asks the host's nothing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/gateway.h"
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

static struct host name_server(const char *address)
{
	struct host host;

	host_parse(address, &host);
	host.port = PORT_DNS;
	return host;
}

static int connect_to_other_server(enum broker_request kind)
{
	struct host other = name_server(EGRESS_RESOLVER);
	union socket_address address = socket_address_of(&other);
	int fd = broker_socket(kind);

	if (connect(fd, &address.any, sizeof(address)) < 0 && errno != EINPROGRESS)
		close_fd(&fd);
	return fd;
}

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
	int fd = forwarded_count < MAX_FORWARDED ? connect_to_other_server(BROKER_UDP4) : -1;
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
	int fd = connect_to_other_server(BROKER_TCP4);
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

/* Programs look these up in passing, and no profile could usefully allow them. */
static bool is_own_name(const char *name)
{
	const char *last = strrchr(name, '.');

	return strcmp(name, "snug") == 0 || strcmp(last ? last + 1 : name, "localhost") == 0;
}

/* The user is asked only once a connection comes: a resolver would not wait for the answer. */
static bool is_served(const struct dns_query *query)
{
	enum verdict verdict = query->is_host ? policy_judge_name(&query->name) : VERDICT_DENIED;

	if (verdict == VERDICT_ALLOWED)
		return true;
	if (!query->is_host || policy.egress || is_own_name(query->name.name))
		return false;
	if (verdict != VERDICT_DENIED && asker_is_present())
		return true;
	if (query->type == DNS_TYPE_A || query->type == DNS_TYPE_AAAA)
		free(note_verdict(&query->name, verdict));
	return false;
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
	int listener = forward ? listen_inside(&own, SOCK_STREAM) : -1;

	forwarding = forward;
	server = listen_inside(&own, SOCK_DGRAM);
	if (server < 0 || (forward && listener < 0))
		die("cannot answer DNS in the sandbox: %m; run `snugc doctor`");
	loop_watch(server, serve, NULL);
	loop_accept(listener, forward_connection, NULL);
}
