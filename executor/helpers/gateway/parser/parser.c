#include <errno.h>
#include <unistd.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/service/confine.h"

struct host_list listed;

static void read_orders(void *unused)
{
	struct packet order;
	struct host rule;
	int done;

	(void)unused;
	while (packet_receive(CHILD_ORDERS_FD, &order, &done, 1)) {
		if (!host_parse_entry(order.host, &rule)) {
			host_list_add(&listed, &rule);
			names_offer(&rule);
		}
		close_fd(&done);
	}
	if (errno != EAGAIN)
		loop_stop();
}

void parser_run(const struct host_list *hosts, bool forward_dns)
{
	child_confine(CONFINE_NOTHING);
	listed = *hosts;
	loop_watch(CHILD_ORDERS_FD, read_orders, NULL);
	traffic_prepare();
	FOR_ITEMS (rule, listed.hosts, listed.count)
		names_offer(rule);
	closed_ports_watch();
	resolver_start(forward_dns);
	proxy_start();
	monitor_tell(CALL_READY, NULL);
	loop_serve();
	drain_streams(CHILD_ORDERS_FD);
	traffic_tell();
	_exit(0);
}
