/* All that the monitor does for a child. Any call may come from a parser that an attacker controls.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"

static struct service *unready;

void calls_prepare(struct service *service)
{
	unready = service;
}

/* The parser waits for each answer, so there is always room for one. */
static bool answer_number(int number)
{
	struct packet answer;

	packet_fill(&answer, number, NULL, "");
	return packet_send(parser.calls, &answer, NULL, 0);
}

/* Takes `fd`, or reports errno if that is -1. */
static bool answer_descriptor(int fd)
{
	struct packet answer;
	bool sent;

	if (fd < 0)
		return answer_number(errno);
	packet_fill(&answer, 0, NULL, "");
	sent = packet_send(parser.calls, &answer, &fd, 1);
	close_fd(&fd);
	return sent || answer_number(errno);
}

static bool refuse(void)
{
	return answer_number(EACCES);
}

static void note_closed_port(const struct host *dialled)
{
	if (host_list_has(&policy.deny, dialled, host_denies))
		free(note_verdict(dialled, VERDICT_DENIED));
	else if (!host_list_has(&policy.allow, dialled, host_allows))
		free(note_verdict(dialled, VERDICT_UNLISTED));
}

/* Programs look these up in passing, and no profile could usefully allow them. */
static bool is_own_name(const char *name)
{
	const char *last = strrchr(name, '.');

	return strcmp(name, "snug") == 0 || strcmp(last ? last + 1 : name, "localhost") == 0;
}

/* The user is asked only once a connection comes: a resolver would not wait for the answer. */
static bool is_served(const struct host *name, bool note_refusal)
{
	enum verdict verdict = policy_judge_name(name);

	if (verdict == VERDICT_ALLOWED)
		return true;
	if (policy.egress || is_own_name(name->name))
		return false;
	if (verdict != VERDICT_DENIED && asker_is_present())
		return true;
	if (note_refusal)
		free(note_verdict(name, verdict));
	return false;
}

static bool has_secret(const struct host *destination)
{
	return host_list_has(&policy.with_secrets, destination, host_allows);
}

static int route_of(const struct host *destination)
{
	bool differs = upstream_for(destination, true) != upstream_for(destination, false);

	return (has_secret(destination) ? ROUTE_HAS_SECRET : 0) |
	       (differs ? ROUTE_DIFFERS_FOR_HTTP : 0);
}

/* The listener of a range has its port on every address, beside those of names. */
static bool share_port(int fd, sa_family_t family)
{
	int on = 1;

	return setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof(on)) == 0 &&
	       (family == AF_INET ||
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on)) == 0);
}

/* The user who made a namespace may bind its low ports from outside, with no capability. */
static int listen_inside(const struct host *address, int type)
{
	union socket_address place = socket_address_of(address);
	enum broker_request tcp = place.any.sa_family == AF_INET ? BROKER_TCP4 : BROKER_TCP6;
	int fd = broker_socket(type == SOCK_DGRAM ? BROKER_UDP4 : tcp);

	if (fd >= 0 && type == SOCK_STREAM && !share_port(fd, place.any.sa_family))
		close_fd(&fd);
	if (fd >= 0 && (bind(fd, &place.any, sizeof(place)) < 0 ||
			(type == SOCK_STREAM && listen(fd, SOMAXCONN) < 0)))
		close_fd(&fd);
	return fd;
}

static bool listen_as_proxy(void)
{
	struct host own;

	if (!policy.is_proxy)
		return answer_number(ENOENT);
	host_parse(GATEWAY_ADDRESS, &own);
	own.port = GATEWAY_PROXY_PORT;
	return answer_descriptor(listen_inside(&own, SOCK_STREAM));
}

static int connect_to_resolver_inside(enum broker_request kind)
{
	struct host resolver = name_server(EGRESS_RESOLVER);
	union socket_address address = socket_address_of(&resolver);
	int fd = broker_socket(kind);

	if (fd >= 0 && connect(fd, &address.any, sizeof(address)) < 0 && errno != EINPROGRESS)
		close_fd(&fd);
	return fd;
}

/* A proxy that takes whole requests would take one for any host, so the parser never has it. */
static bool start_reaching(enum call call, const struct host *destination)
{
	const struct upstream *proxy = upstream_for(destination, call == CALL_REACH_FOR_HTTP);
	struct child *via = NULL;
	int ends[2];

	if (call == CALL_REACH_WITH_SECRETS && !has_secret(destination))
		return refuse();
	if (call == CALL_REACH_WITH_SECRETS)
		via = &sender;
	else if (proxy && !proxy->tunnels)
		via = &forwarder;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return answer_number(errno);
	reach(destination, proxy, via, ends[0]);
	return answer_descriptor(ends[1]);
}

static bool serve_for_destination(enum call call, const struct host *destination)
{
	switch (call) {
	case CALL_CLOSED_PORT:
		note_closed_port(destination);
		return true;
	case CALL_ROUTE:
		return answer_number(route_of(destination));
	case CALL_LISTEN_TCP:
		return answer_descriptor(listen_inside(destination, SOCK_STREAM));
	case CALL_LISTEN_UDP:
		return answer_descriptor(listen_inside(destination, SOCK_DGRAM));
	case CALL_CERTIFY:
		if (!has_secret(destination))
			return refuse();
		return answer_descriptor(authority_certify(destination));
	case CALL_REACH:
	case CALL_REACH_FOR_HTTP:
	case CALL_REACH_WITH_SECRETS:
		return start_reaching(call, destination);
	default:
		return false;
	}
}

static bool serve_parser(enum call call, const struct packet *packet)
{
	struct host host;

	switch (call) {
	case CALL_TRAFFIC:
		if (!packet_host(packet, &host))
			return false;
		tally_traffic(&host, packet->text);
		return true;
	case CALL_LISTEN_AS_PROXY:
		return listen_as_proxy();
	case CALL_RESOLVER_TCP:
		return answer_descriptor(connect_to_resolver_inside(BROKER_TCP4));
	case CALL_RESOLVER_UDP:
		return answer_descriptor(connect_to_resolver_inside(BROKER_UDP4));
	case CALL_RAW_TCP:
		return answer_descriptor(broker_socket(BROKER_RAW_TCP4));
	case CALL_JUDGE_NAME:
	case CALL_JUDGE_ADDRESS:
		return packet_host(packet, &host) &&
		       answer_number(is_served(&host, call == CALL_JUDGE_ADDRESS));
	default:
		return packet_host(packet, &host) && host.port &&
		       serve_for_destination(call, &host);
	}
}

static void note_ready(struct child *child)
{
	child->is_ready = true;
	if (!unready || (parser.pid && !parser.is_ready) ||
	    (overhearer.pid && !overhearer.is_ready))
		return;
	service_ready(unready);
	unready = NULL;
}

bool calls_serve(struct child *child, const struct packet *packet)
{
	enum call call = (enum call)packet->code;
	struct host host;

	switch (call) {
	case CALL_READY:
		note_ready(child);
		return true;
	case CALL_FAILED:
	case CALL_REFUSED:
		if (child == &overhearer || !packet_host(packet, &host))
			return false;
		note_words(&host, packet->text, call == CALL_REFUSED);
		return true;
	case CALL_REQUEST_SENT:
	case CALL_REQUEST_REFUSED:
		return child == &sender && packet_host(packet, &host) &&
		       record_request(&host, packet->text, call == CALL_REQUEST_SENT);
	case CALL_FILE_CHANGED:
	case CALL_FILE_REPLACED:
	case CALL_VALUE_REFUSED:
		return child == &sender && renewals_serve(call, packet->text);
	case CALL_LOOKED_UP:
		if (child == &overhearer)
			tally_lookup(packet_host(packet, &host) ? &host : NULL);
		return child == &overhearer;
	default:
		return child == &parser && serve_parser(call, packet);
	}
}
