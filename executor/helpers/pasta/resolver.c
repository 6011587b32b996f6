/*
 * pasta's own DNS forwarding keeps to one address family, reads resolv.conf once, and in older
 * versions carries no TCP. This does none of that, and reads only the code of a response.
 */
#include <arpa/nameser.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/net/dial.h"
#include "executor/lib/service/confine.h"

enum { MAX_QUERY_BYTES = 4096, MAX_WAITING = 1024, QUERY_BATCH = 64 };
/* Of the client's timeout, for a server that is not the last: all three are asked within it. */
enum { PATIENCE_PERCENT = 30 };

#define MAX_CONF_BYTES ((size_t)1 << 20)

/* A query goes to the first server, and to each next one after an error or a silence. */
struct query {
	int listener;
	struct sockaddr_storage client;
	socklen_t client_length;
	struct name_server servers[MAX_NAME_SERVERS];
	int sockets[MAX_NAME_SERVERS];
	size_t count, asked;
	int timeout_ms;
	long long deadline;
	size_t length;
	uint8_t bytes[MAX_QUERY_BYTES];
};

static size_t waiting;

/* Read for each query: the host changes it whenever it moves to another network. */
static void read_host_conf(struct resolv_conf *conf)
{
	AUTO_CLOSE int fd = open(RESOLV_CONF, O_RDONLY | O_CLOEXEC);
	size_t length;
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, MAX_CONF_BYTES, &length);

	resolv_conf_parse(text ? text : "", conf);
}

static void finish(struct query *query)
{
	for (size_t i = 0; i < query->asked; i++)
		if (query->sockets[i] >= 0)
			loop_close(query->sockets[i]);
	free(query);
	waiting--;
}

static void answer(const struct query *query, const uint8_t *bytes, size_t length)
{
	sendto(query->listener, bytes, length, 0, (const struct sockaddr *)&query->client,
	       query->client_length);
}

/* The query itself, marked as a response and as SERVFAIL, spares an offline client the wait. */
static void give_up(struct query *query)
{
	query->bytes[2] |= 0x80;
	query->bytes[3] = 2;
	answer(query, query->bytes, query->length);
	finish(query);
}

static void await_answer(void *data);

static void ask_next(struct query *query)
{
	const struct name_server *server = &query->servers[query->asked];
	int *fd = &query->sockets[query->asked++];
	int percent = query->asked < query->count ? PATIENCE_PERCENT : 100;

	query->deadline = loop_now() + query->timeout_ms * percent / 100;
	*fd = socket(server->address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (connect(*fd, (const struct sockaddr *)&server->address, server->length) == 0 &&
	    send(*fd, query->bytes, query->length, 0) >= 0)
		loop_watch(*fd, await_answer, query);
	else
		close_fd(fd);
}

/* The socket of a server that may still answer, or -1. */
static int awaited(const struct query *query)
{
	for (size_t i = query->asked; i > 0; i--)
		if (query->sockets[i - 1] >= 0)
			return query->sockets[i - 1];
	return -1;
}

static void ask_or_wait(struct query *query)
{
	long long now = loop_now();

	while (query->asked < query->count &&
	       (now >= query->deadline || query->sockets[query->asked - 1] < 0))
		ask_next(query);
	if (now < query->deadline && awaited(query) >= 0)
		loop_wake(awaited(query), (unsigned int)(query->deadline - now));
	else
		give_up(query);
}

/* The responses after which the C library turns to another server. */
static bool is_rejection(const uint8_t *bytes, size_t length)
{
	int code = length < NS_HFIXEDSZ ? ns_r_servfail : bytes[3] & 0x0f;

	return code == ns_r_servfail || code == ns_r_notimpl || code == ns_r_refused;
}

static void await_answer(void *data)
{
	static uint8_t bytes[UINT16_MAX];
	struct query *query = data;

	for (int *fd = query->sockets; fd < query->sockets + query->asked; fd++) {
		ssize_t length;
		bool last;

		if (*fd < 0)
			continue;
		length = recv(*fd, bytes, sizeof(bytes), 0);
		if (length < 0 && errno == EAGAIN)
			continue;
		loop_close(*fd);
		*fd = -1;
		last = query->asked == query->count && awaited(query) < 0;
		if (length >= 0 && (last || !is_rejection(bytes, (size_t)length))) {
			answer(query, bytes, (size_t)length);
			finish(query);
			return;
		}
	}
	ask_or_wait(query);
}

static void take_queries(void *data)
{
	enum { HEADER_BYTES = 12 };
	int listener = *(const int *)data;

	for (size_t i = 0; i < QUERY_BATCH; i++) {
		struct query *query = allocate(1, sizeof(*query));
		struct resolv_conf conf;
		ssize_t length;

		query->client_length = sizeof(query->client);
		length = recvfrom(listener, query->bytes, sizeof(query->bytes), MSG_TRUNC,
				  (struct sockaddr *)&query->client, &query->client_length);
		if (length < HEADER_BYTES || length > MAX_QUERY_BYTES || waiting == MAX_WAITING) {
			free(query);
			if (length < 0)
				return;
			continue;
		}
		read_host_conf(&conf);
		memcpy(query->servers, conf.servers, sizeof(conf.servers));
		query->count = conf.count;
		query->timeout_ms = conf.timeout_ms;
		query->listener = listener;
		query->length = (size_t)length;
		waiting++;
		ask_or_wait(query);
	}
	loop_wake(listener, 0);
}

static void take_connection(int fd, void *unused)
{
	struct sockaddr_storage addresses[MAX_NAME_SERVERS];
	struct resolv_conf conf;

	(void)unused;
	read_host_conf(&conf);
	for (size_t i = 0; i < conf.count; i++)
		addresses[i] = conf.servers[i].address;
	dial_and_relay(fd, addresses, conf.count, SANDBOX_IS_NEITHER);
}

/* The file is replaced by renaming, so it is its directory that has to stay readable. */
static void allow_reading_conf(void)
{
	AUTO_FREE char *real = realpath(RESOLV_CONF, NULL);

	confine_allow_reading("/etc");
	if (real)
		confine_allow_reading(dirname(real));
}

void resolver_start(struct service *service, const char *nameserver)
{
	AUTO_FREE char *text = NULL;
	char hostname[HOST_NAME_MAX + 1];
	const char *address;
	struct resolv_conf conf;

	if (json_unpack(service->listen, "[{ss}]", "address", &address) < 0)
		return;
	for (size_t i = 0; i < service->socket_count; i++)
		if (json_object_get(json_array_get(service->listen, i), "udp"))
			loop_watch(service->sockets[i], take_queries, &service->sockets[i]);
		else
			loop_accept(service->sockets[i], take_connection, NULL);
	allow_reading_conf();
	read_host_conf(&conf);
	if (gethostname(hostname, sizeof(hostname)) == 0)
		resolv_conf_imply_search(&conf, hostname);
	/* The gateway, which must see the names of secrets' hosts, reads only queries by UDP. */
	if (nameserver)
		resolv_conf_avoid_tcp(&conf);
	text = format("nameserver %s\n%s", nameserver ? nameserver : address, conf.settings);
	service_give_file(service, RESOLV_CONF, text);
}

bool resolver_was_asked(const struct service *service)
{
	FOR_ITEMS (socket, service->sockets, service->socket_count)
		if (poll(&(struct pollfd){ .fd = *socket, .events = POLLIN }, 1, 0) > 0)
			return true;
	return false;
}
