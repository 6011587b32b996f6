/*
 * Calls that come through the run's control socket, from the user's own commands. Each message says
 * what its caller wants: see executor/lib/runs/gateway.h.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/net/netlink.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/json.h"

static const struct service *own;

static bool accepts_grants(void)
{
	return variable(own->variables, "accepts_grants") && parser.pid && !policy.egress;
}

/* The user who made a namespace may change its addresses from outside, with no capability. */
static bool give_address(const struct host *rule)
{
	int fd = broker_socket(BROKER_ROUTING);
	struct mnl_socket *netlink = fd < 0 ? NULL : mnl_socket_fdopen(fd);
	bool given = netlink && loopback_add(netlink, rule);

	if (netlink)
		mnl_socket_close(netlink);
	else
		close_fd(&fd);
	return given;
}

static void add_denials(const json_t *texts)
{
	json_t *entry;
	struct host rule;

	FOR_EACH (entry, texts)
		if (json_is_string(entry) && !host_parse_entry(json_string_value(entry), &rule) &&
		    !host_list_has(&policy.deny, &rule, host_is))
			host_list_add(&policy.deny, &rule);
}

/* Returns NULL, or why not. The parser closes `done` once it has opened the ports. */
static const char *grant(const json_t *message, int done)
{
	struct host rule;

	if (!text(message, "host") || host_parse_entry(text(message, "host"), &rule))
		return "that is no host";
	add_denials(member(message, "deny"));
	if (host_list_has(&policy.deny, &rule, host_denies))
		return "deny_hosts has it";
	if (host_list_has(&policy.allow, &rule, host_is))
		return NULL;
	if (!give_address(&rule) || !child_order(&parser, ORDER_OFFER, &rule, "", done))
		return strerror(errno);
	event_add(json_pack("{ss so}", "event", "granted", "host",
			    redacted(host_text(&rule).text, HOST_TEXT_SIZE)));
	host_list_add(&policy.allow, &rule);
	return NULL;
}

/* Takes `answer`. */
static bool answer_with(int caller, json_t *answer)
{
	json_auto_t *taken = answer;

	return send_json(caller, taken);
}

static bool answer_grant(int caller, const json_t *message)
{
	int ends[2];
	bool answered;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	answered = answer_with(caller, json_pack("{ss*}", "refusal", grant(message, ends[1]))) &&
		   send_fd(caller, ends[0]);
	close(ends[0]);
	close(ends[1]);
	return answered;
}

/* The words may hold a new value, which could not be found. The record then goes without them. */
static bool answer_redaction(int caller, const json_t *message)
{
	json_t *words = renewals_catch_up() ? NULL : redacted_words(member(message, "words"));

	return answer_with(caller, json_pack("{so*}", "words", words));
}

/* Returns whether the caller may want more. */
static bool answer(int caller, const json_t *message)
{
	if (text_is(message, "want", "redaction"))
		return answer_redaction(caller, message);
	if (text_is(message, "want", "plan") && accepts_grants())
		return send_json(caller, own->plan);
	if (text_is(message, "want", "grant") && accepts_grants())
		return answer_grant(caller, message);
	if (text_is(message, "want", "questions") && policy.ask)
		ask_attach(dup(caller));
	return false;
}

/* A caller waits for each answer, so there is one message at a time. */
static void hear(void *data)
{
	int *caller = data;
	json_auto_t *message = NULL;

	errno = 0;
	message = receive_json(*caller);
	if (message ? answer(*caller, message) : errno == EAGAIN)
		return;
	loop_close(*caller);
	free(caller);
}

static void take(int fd)
{
	int *caller = allocate(1, sizeof(*caller));

	*caller = fd;
	loop_watch(fd, hear, caller);
}

void callers_prepare(const struct service *service)
{
	own = service;
	service_take_calls(take);
}
