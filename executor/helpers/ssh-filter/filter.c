#include <poll.h>
#include <stdlib.h>

#include "executor/helpers/ssh-filter/events.h"
#include "executor/helpers/ssh-filter/filter.h"
#include "executor/helpers/ssh-filter/frames.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/service/monitor.h"

/* Each may hold a connection to the host's agent, which the user's other programs need too. */
#define MAX_CLIENTS 128
#define AGENT_PATIENCE_MS 10000

struct client {
	struct filter *filter;
	struct stream *sandbox;
	struct stream *agent; /* its own, since an agent remembers a binding by connection */
	struct binding binding;
	enum verdict pending; /* what the agent has been asked; VERDICT_REFUSE if nothing */
	bool failed;
};

static void send_bare(struct stream *stream, uint8_t type)
{
	frame_send(stream, (struct reader){ &type, 1 });
}

static bool read_keys(struct reader answer, struct buffer *keys)
{
	struct reader key, comment;
	uint32_t count;
	uint8_t type;

	if (!read_u8(&answer, &type) || type != AGENT_IDENTITIES || !read_u32(&answer, &count))
		return false;
	while (read_prefixed(&answer, LENGTH_BYTES, &key) &&
	       read_prefixed(&answer, LENGTH_BYTES, &comment))
		buffer_add_field(keys, key.next, key.left);
	return true;
}

bool filter_ask_keys(int connection, struct buffer *keys)
{
	struct stream *agent = stream_open(connection);
	struct reader answer = { 0 };
	bool answered;

	send_bare(agent, AGENT_LIST);
	while (!frame_peek(agent, &answer) && !frame_is_hopeless(agent))
		if (!frames_exchange(agent) &&
		    poll(&(struct pollfd){ agent->fd, POLLIN, 0 }, 1, AGENT_PATIENCE_MS) <= 0)
			break;
	answered = read_keys(answer, keys);
	stream_close(agent);
	return answered;
}

static void serve(void *data);

static void forward(struct client *client, struct reader request, enum verdict verdict)
{
	if (!client->agent) {
		int connection = monitor_ask(0);

		if (connection < 0) {
			send_bare(client->sandbox, AGENT_FAILURE);
			return;
		}
		client->agent = stream_open(connection);
		loop_watch(client->agent->fd, serve, client);
	}
	frame_send(client->agent, request);
	client->pending = verdict;
}

static bool take_request(struct client *client)
{
	AUTO_BUFFER struct buffer list = { 0 };
	struct reader request;
	enum verdict verdict;

	if (!frame_peek(client->sandbox, &request)) {
		client->failed = frame_is_hopeless(client->sandbox);
		return false;
	}
	verdict = policy_judge(&client->filter->policy, &client->binding, request);
	if (verdict == VERDICT_LIST) {
		policy_list(&client->filter->policy, &list);
		frame_send(client->sandbox, buffer_reader(&list));
	} else if (verdict == VERDICT_BIND || verdict == VERDICT_SIGN) {
		forward(client, request, verdict);
	} else {
		client->filter->refused_login |= verdict == VERDICT_REFUSE_LOGIN;
		if (request.left > 0 && request.next[0] == AGENT_SIGN)
			tell_of_refusal(verdict);
		send_bare(client->sandbox, AGENT_FAILURE);
	}
	frame_drop(client->sandbox, request);
	return true;
}

/* A binding goes on for the sake of keys added with `ssh-add -h`; other agents may decline it. */
static bool take_answer(struct client *client)
{
	struct reader answer;

	if (!frame_peek(client->agent, &answer)) {
		client->failed = frame_is_hopeless(client->agent);
		return false;
	}
	if (client->pending == VERDICT_BIND)
		send_bare(client->sandbox, AGENT_SUCCESS);
	else
		frame_send(client->sandbox, answer);
	frame_drop(client->agent, answer);
	client->pending = VERDICT_REFUSE;
	return true;
}

static bool step(struct client *client)
{
	bool changed = frames_exchange(client->sandbox);

	if (client->agent && frames_exchange(client->agent))
		changed = true;
	if (client->agent && client->pending != VERDICT_REFUSE)
		return take_answer(client) || changed;
	return (client->sandbox->out.length == 0 && take_request(client)) || changed;
}

static void serve(void *data)
{
	struct client *client = data;
	int rounds = 0;

	while (!client->failed && step(client))
		if (++rounds == RELAY_ROUNDS) {
			loop_wake(client->sandbox->fd, 0);
			break;
		}
	if (!client->failed && !client->sandbox->broken)
		return;
	stream_close(client->sandbox);
	stream_close(client->agent);
	client->filter->clients--;
	free(client);
}

void filter_accept(int fd, void *data)
{
	struct filter *filter = data;
	struct client *client;

	if (filter->clients == MAX_CLIENTS) {
		loop_close(fd);
		return;
	}
	filter->clients++;
	client = allocate(1, sizeof(*client));
	client->filter = filter;
	client->sandbox = stream_open(fd);
	loop_watch(fd, serve, client);
}
