/* The internet without the host: runs pasta, seals the host's addresses off, and forwards DNS. */
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/service/confine.h"

int main(void)
{
	struct service service;
	const char *nameserver = NULL;
	int mtu = 65520;

	service_open(&service);
	if (json_unpack(service.config, "{s?i s?s !}", "mtu", &mtu, "nameserver", &nameserver) < 0)
		die("cannot understand the plan's config; compile the plan again");
	/* Ctrl-C is the command's to handle, and would end a pasta in the terminal's group. */
	setsid();
	host_path_restrict(service.writable);
	tap_make(&service);
	pasta_start(&service, seal_survey(), mtu);
	tap_filter();
	drain_prepare(&service);
	resolver_start(&service, nameserver);
	seal_apply(pasta_await());
	tap_shorten_retransmission();
	confine(CONFINE_INET | CONFINE_NETLINK | CONFINE_READ | CONFINE_CHILDREN);
	service_serve(&service);
	drain(&service);
	pasta_stop();
	return 0;
}
