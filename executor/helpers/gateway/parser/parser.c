#include <unistd.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/service/confine.h"

struct host_list listed;

void parser_run(const struct host_list *hosts, bool forward_dns)
{
	child_confine(CONFINE_NOTHING);
	listed = *hosts;
	loop_end_on(CHILD_ORDERS_FD);
	names_publish_addresses();
	closed_ports_watch();
	resolver_start(forward_dns);
	proxy_start();
	monitor_tell(CALL_READY, NULL);
	loop_serve();
	drain_streams(CHILD_ORDERS_FD);
	_exit(0);
}
