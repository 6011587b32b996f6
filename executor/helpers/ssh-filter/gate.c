#include <stdlib.h>

#include "executor/helpers/ssh-filter/events.h"
#include "executor/helpers/ssh-filter/frames.h"
#include "executor/helpers/ssh-filter/gate.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/util/util.h"

struct gate {
	const struct policy *policy;
	const char *host;
	struct stream *parser, *agent;
	bool is_shut;
};

static bool pass_request(struct gate *gate)
{
	struct reader request;

	if (!frame_peek(gate->parser, &request)) {
		gate->is_shut = frame_is_hopeless(gate->parser);
		return false;
	}
	gate->is_shut = !policy_may_reach_agent(gate->policy, request);
	if (gate->is_shut || gate->agent->out.length > 0)
		return false;
	note_if_signing(gate->policy, gate->host, request);
	frame_send(gate->agent, request);
	frame_drop(gate->parser, request);
	return true;
}

static void pump(void *data)
{
	struct gate *gate = data;
	bool changed = true;

	for (size_t round = 0; changed && !gate->is_shut && round < RELAY_ROUNDS; round++) {
		changed = frames_exchange(gate->parser);
		changed |= pass_request(gate);
		changed |= stream_flush(gate->agent);
		changed |= stream_pass(gate->agent, gate->parser);
	}
	if (gate->is_shut) {
		stream_close(gate->parser);
		stream_close(gate->agent);
		free(gate);
	} else if (changed) {
		loop_wake(gate->parser->fd, 0);
	}
}

int gate_open(const struct policy *policy, const char *host, int agent)
{
	struct gate *gate;
	int ends[2];

	if (agent < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
		close_fd(&agent);
		return -1;
	}
	gate = allocate(1, sizeof(*gate));
	*gate = (struct gate){ policy, host, stream_open(ends[0]), stream_open(agent), false };
	loop_watch(ends[0], pump, gate);
	loop_watch(agent, pump, gate);
	return ends[1];
}
