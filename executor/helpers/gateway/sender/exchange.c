/* Passes the parser's requests on with a credential in them, and the responses back without. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/net/client.h"
#include "executor/lib/net/drain.h"

static void (*start_exchange)(struct exchange *exchange);

static enum http_verdict judge_request(struct http_proxy *proxy, struct http_head *request,
				       void *data)
{
	struct exchange *exchange = data;
	enum http_verdict verdict;

	if (exchange->failure)
		return http_refuse(proxy, 502, "%s", exchange->failure);
	verdict = check_request(proxy, request, &exchange->destination);
	if (verdict == HTTP_ANSWERED)
		return verdict;
	if (secrets.count > 0 && strcmp(request->method, "TRACE") == 0)
		return http_refuse(proxy, 405, "TRACE would send a secret back");
	requests_report(request, &exchange->destination);
	if (!exchange->add_credentials(request, &exchange->destination))
		return http_refuse(proxy, 431, "with the secrets, the headers are over 64 KiB");
	return verdict;
}

static void mask_response(const struct http_head *request, struct http_head *response, void *data)
{
	(void)request, (void)data;
	swap_out_secrets(response);
}

static void mask_trailers(struct http_head *trailers, void *data)
{
	(void)data;
	swap_out_secrets(trailers);
}

static void release(void *data)
{
	struct exchange *exchange = data;

	free(exchange->failure);
	free(exchange);
}

void exchange_begin(struct exchange *exchange)
{
	static const struct http_policy rules = { .read_request = request_read_records,
						  .request = judge_request,
						  .response = mask_response,
						  .trailers = mask_trailers,
						  .done = release };

	http_proxy_start(exchange->client, exchange->server, &rules, exchange);
}

/* Takes the descriptors: the server's, and the parser's. */
static void take_order(const struct packet *order, int fds[2])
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
		take_order(&order, fds);
	if (errno != EAGAIN)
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
