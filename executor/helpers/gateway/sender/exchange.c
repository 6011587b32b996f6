/* Passes the parser's requests on with a credential in them, and the responses back without. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/net/client.h"
#include "executor/lib/net/drain.h"

static void (*start_exchange)(struct exchange *exchange);

/* Those whose request waits for a secret to be renewed. */
static struct exchange *waiting;
static bool run_is_over;

static enum http_verdict send_request(struct exchange *exchange)
{
	if (!exchange->add_credentials(exchange->request, &exchange->destination))
		return http_refuse(exchange->proxy, 431,
				   "with the secrets, the headers are over 64 KiB");
	exchange->renewals = renewal_count;
	requests_report_sent(exchange);
	return exchange->verdict;
}

static enum http_verdict send_or_wait(struct exchange *exchange)
{
	bool waits = false;

	for (size_t i = 0; i < secrets.count && !run_is_over; i++)
		waits |= exchange->carried[i] && renewal_is_awaited(&secrets.items[i]);
	if (!waits)
		return send_request(exchange);
	exchange->next_waiting = waiting;
	waiting = exchange;
	return HTTP_DEFERRED;
}

static bool awaits_renewal(const struct exchange *exchange)
{
	for (size_t i = 0; i < secrets.count; i++)
		if (exchange->carried[i] && secrets.items[i].is_awaited)
			return !run_is_over;
	return false;
}

/* The files are not looked at again, or one that keeps changing would hold a request for ever. */
static void resume_waiting(void)
{
	for (struct exchange **link = &waiting, *exchange; (exchange = *link);) {
		if (awaits_renewal(exchange)) {
			link = &exchange->next_waiting;
			continue;
		}
		*link = exchange->next_waiting;
		http_resume(exchange->proxy, send_request(exchange));
	}
}

static enum http_verdict judge_secrets(struct exchange *exchange, const struct buffer *body)
{
	AUTO_FREE char *objection = requests_objection(exchange, body);

	if (objection)
		return http_refuse(exchange->proxy, 403, "%s", objection);
	return !body && requests_need_body(exchange) ? HTTP_COLLECT : send_or_wait(exchange);
}

static enum http_verdict judge_request(struct http_proxy *proxy, struct http_head *request,
				       void *data)
{
	struct exchange *exchange = data;

	if (exchange->failure)
		return http_refuse(proxy, 502, "%s", exchange->failure);
	exchange->proxy = proxy;
	exchange->request = request;
	exchange->verdict = check_request(proxy, request, &exchange->destination);
	if (exchange->verdict == HTTP_ANSWERED)
		return HTTP_ANSWERED;
	if (secrets.count > 0 && strcmp(request->method, "TRACE") == 0)
		return http_refuse(proxy, 405, "TRACE would send a secret back");
	find_carried_secrets(request, &exchange->destination, exchange->carried);
	return judge_secrets(exchange, NULL);
}

static enum http_verdict judge_body(struct http_proxy *proxy, struct http_head *request,
				    struct buffer *body, void *data)
{
	(void)proxy, (void)request;
	return judge_secrets(data, body);
}

static void take_response(const struct http_head *request, struct http_head *response, void *data)
{
	const struct exchange *exchange = data;

	(void)request;
	for (size_t i = 0; i < secrets.count && response->status == 401 && !run_is_over; i++)
		if (exchange->carried[i] && secrets.items[i].renewed <= exchange->renewals)
			renewal_after_refusal(&secrets.items[i]);
	swap_out_secrets(response);
}

static void mask_trailers(struct http_head *trailers, void *data)
{
	(void)data;
	swap_out_secrets(trailers);
}

static void release(void *data)
{
	struct exchange *exchange = data, **link = &waiting;

	while (*link && *link != exchange)
		link = &(*link)->next_waiting;
	if (*link)
		*link = exchange->next_waiting;
	free(exchange->carried);
	free(exchange->failure);
	free(exchange);
}

void exchange_begin(struct exchange *exchange)
{
	static const struct http_policy rules = { .read_request = request_read_records,
						  .request = judge_request,
						  .body = judge_body,
						  .response = take_response,
						  .trailers = mask_trailers,
						  .done = release };

	exchange->carried = allocate(secrets.count + 1, sizeof(*exchange->carried));
	http_proxy_start(exchange->client, exchange->server, &rules, exchange);
}

/* Takes the descriptors: the server's, and the parser's. */
static void take_server(const struct packet *order, int fds[2])
{
	struct exchange *exchange;
	struct host destination;

	if (fds[1] < 0 || !packet_host(order, &destination)) {
		close_fd(&fds[0]);
		close_fd(&fds[1]);
		return;
	}
	exchange = allocate(1, sizeof(*exchange));
	exchange->destination = destination;
	exchange->server = stream_open(fds[0]);
	exchange->client = client_open(fds[1]);
	exchange->client->in_sandbox = true;
	start_exchange(exchange);
}

static void read_orders(void *unused)
{
	struct packet order;
	int fds[2];

	(void)unused;
	while (packet_receive(CHILD_ORDERS_FD, &order, fds, ARRAY_LEN(fds)))
		if (order.code == ORDER_RENEWED)
			renewal_take(order.text, fds[0]);
		else
			take_server(&order, fds);
	run_is_over = errno != EAGAIN;
	resume_waiting();
	if (run_is_over)
		loop_stop();
}

void exchanges_serve(void (*start)(struct exchange *exchange))
{
	start_exchange = start;
	loop_watch(CHILD_ORDERS_FD, read_orders, NULL);
	loop_serve();
	drain_streams(CHILD_ORDERS_FD);
	_exit(0);
}
