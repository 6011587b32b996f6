/* From a destination to a connected server, with every check on the way. */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"

enum { MAX_ADDRESSES = 16, ATTEMPT_MS = 1000 };

struct attempt {
	struct host destination;
	const struct upstream *proxy;
	struct child *via; /* the sender that gets the connection, or NULL for the parser */
	int caller;	   /* where the parser waits for the outcome */

	/* An address that is slow to answer comes again at the end, with no limit of time. */
	union socket_address addresses[2 * MAX_ADDRESSES];
	size_t count, hurried, tried;
	long long deadline;
	int error;
	struct stream *server;
	struct http_parser answer; /* the proxy's */
};

static void release(struct attempt *attempt)
{
	stream_close(attempt->server);
	loop_close(attempt->caller);
	http_parser_clear(&attempt->answer);
	free(attempt);
}

static void finish(struct attempt *attempt, enum outcome outcome, const char *words, int fd)
{
	struct packet packet;

	packet_fill(&packet, (int32_t)outcome, NULL, words);
	packet_send(attempt->caller, &packet, &fd, 1);
	release(attempt);
}

/* Takes `words`. */
static void fail(struct attempt *attempt, enum outcome outcome, char *words)
{
	finish(attempt, outcome, words, -1);
	free(words);
}

static void give_up(struct attempt *attempt, const char *why)
{
	const struct upstream *proxy = attempt->proxy;
	AUTO_FREE char *cause =
		proxy ? format("the host's proxy, %s: %s; correct %s, or put the name in no_proxy",
			       host_text(&proxy->host).text, why, proxy->variable)
		      : format("%s", why);

	fail(attempt, OUTCOME_FAILED,
	     note_failure("could not reach", &attempt->destination, "%s", cause));
}

static void hand_over(struct attempt *attempt)
{
	AUTO_CLOSE int to_sender = -1;

	tally_connection(&attempt->destination);
	if (!attempt->via) {
		finish(attempt, OUTCOME_SERVER, "", attempt->server->fd);
		return;
	}
	to_sender = child_give_server(attempt->via, &attempt->destination, attempt->server->fd);
	if (to_sender < 0)
		give_up(attempt, strerror(errno));
	else
		finish(attempt, OUTCOME_SENDER, "", to_sender);
}

static void await_tunnel(void *data)
{
	struct attempt *attempt = data;
	struct stream *server = attempt->server;
	struct http_parser *answer = &attempt->answer;
	AUTO_FREE char *status = NULL;
	bool understood = true;

	while (stream_flush(server))
		continue;
	/* A byte at a time: what follows the answer is the server's, and must stay in the socket.
	 */
	while (understood && !answer->complete && stream_fill(server, 1))
		understood = http_parse_response(answer, &server->in);
	if (understood && !answer->complete && !server->ended)
		return;
	status = format("it answered %d", answer->head.status);
	if (answer->complete && answer->head.status / 100 == 2)
		hand_over(attempt);
	else
		give_up(attempt, answer->complete ? status : "it did not answer in HTTP");
}

static void open_tunnel(struct attempt *attempt)
{
	struct host_text target = host_text(&attempt->destination);
	AUTO_BUFFER struct buffer request = { 0 };

	buffer_format(&request, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", target.text, target.text);
	if (attempt->proxy->login)
		buffer_format(&request, "Proxy-Authorization: Basic %s\r\n", attempt->proxy->login);
	buffer_add_text(&request, "\r\n");
	stream_write(attempt->server, request.data, request.length);
	attempt->answer.bodiless = true;
	loop_watch(attempt->server->fd, await_tunnel, attempt);
}

static void await_connection(void *data);

static void try_next_address(struct attempt *attempt)
{
	stream_close(attempt->server);
	attempt->server = NULL;
	while (!attempt->server && attempt->tried < attempt->count) {
		attempt->server = stream_connect(&attempt->addresses[attempt->tried++],
						 sizeof(union socket_address));
		if (!attempt->server && !attempt->error)
			attempt->error = errno;
	}
	attempt->deadline = loop_now() + ATTEMPT_MS;
	if (!attempt->server) {
		give_up(attempt, strerror(attempt->error));
		return;
	}
	loop_watch(attempt->server->fd, await_connection, attempt);
	/* The parser may have given up during the lookup. */
	loop_wake(attempt->caller, 0);
}

static void await_connection(void *data)
{
	struct attempt *attempt = data;
	struct stream *server = attempt->server;
	bool hurried = attempt->tried <= attempt->hurried && attempt->tried < attempt->count;
	long long left = attempt->deadline - loop_now();

	if (!stream_flush(server)) {
		if (hurried && left > 0) {
			loop_wake(server->fd, (unsigned int)left);
		} else if (hurried) {
			attempt->addresses[attempt->count++] =
				attempt->addresses[attempt->tried - 1];
			try_next_address(attempt);
		}
	} else if (server->broken) {
		attempt->error = server->error;
		try_next_address(attempt);
	} else if (attempt->proxy && attempt->proxy->tunnels) {
		open_tunnel(attempt);
	} else {
		hand_over(attempt);
	}
}

static void add_address(struct attempt *attempt, const struct host *address)
{
	if (attempt->count < MAX_ADDRESSES)
		attempt->addresses[attempt->count++] = socket_address_of(address);
	attempt->hurried = attempt->count;
}

struct objection {
	char *words; /* NULL if there is none */
	struct host address;
	bool is_unlisted;
};

/* Keeps the addresses that pass. Returns the objection to the first that did not. */
static struct objection check_addresses(struct attempt *attempt, const struct found *found)
{
	struct objection objection = { 0 };

	for (const struct addrinfo *each = found->addresses; each; each = each->ai_next) {
		struct host address = host_from_socket(each->ai_addr);
		int own = is_hosts_own(found->own, &address);
		bool is_unlisted = false;
		char *why;

		if (own < 0)
			attempt->error = errno;
		why = policy_judge_address(&address, own > 0, &is_unlisted);
		if (!why && !attempt->proxy)
			add_address(attempt, &address);
		if (objection.words)
			free(why);
		else
			objection = (struct objection){ why, address, is_unlisted };
	}
	return objection;
}

/* A proxy resolves the name again and may pick any address, so with one they must all pass. */
static void dial(const struct found *found, void *data)
{
	struct attempt *attempt = data;
	struct objection objection = check_addresses(attempt, found);
	AUTO_FREE char *words = objection.words;
	bool refused = words && attempt->count == 0;

	for (const struct addrinfo *each = found->proxy_addresses; each; each = each->ai_next) {
		struct host address = host_from_socket(each->ai_addr);

		add_address(attempt, &address);
	}
	if (refused)
		fail(attempt, OUTCOME_REFUSED,
		     note_objection(&attempt->destination, words,
				    objection.is_unlisted ? &objection.address : NULL));
	else if (found->own_error || attempt->error)
		give_up(attempt, strerror(found->own_error ? found->own_error : attempt->error));
	else if (attempt->count == 0)
		give_up(attempt, gai_strerror(found->error));
	else
		try_next_address(attempt);
}

static void judge(void *data)
{
	struct attempt *attempt = data;
	enum verdict verdict = policy_judge(&attempt->destination);

	if (verdict == VERDICT_ALLOWED)
		lookup_start(&attempt->destination, attempt->proxy, dial, attempt);
	else
		fail(attempt, OUTCOME_REFUSED, note_verdict(&attempt->destination, verdict));
}

/* A question or a lookup that is under way holds the attempt, so only dialling is given up. */
static void notice_hangup(void *data)
{
	struct attempt *attempt = data;

	if (attempt->server && poll(&(struct pollfd){ .fd = attempt->caller }, 1, 0) > 0)
		release(attempt);
}

void reach(const struct host *destination, const struct upstream *proxy, struct child *via,
	   int caller)
{
	struct attempt *attempt = allocate(1, sizeof(*attempt));

	attempt->destination = *destination;
	attempt->proxy = proxy;
	attempt->via = via;
	attempt->caller = caller;
	loop_watch(caller, notice_hangup, attempt);
	/* A range brings unlisted addresses here. A yes would list one, even this machine's own. */
	if (destination->kind == HOST_NAME && policy_judge(destination) == VERDICT_UNLISTED)
		ask_about(destination, judge, attempt);
	else
		judge(attempt);
}
