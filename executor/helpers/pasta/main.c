/* The internet without the host: runs pasta, seals the host's addresses off, and forwards DNS. */
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/service/confine.h"

static void prepare(struct service *service, const char *nameserver, int mtu)
{
	struct families families = seal_survey();

	tap_filter();
	addresses_give(families, mtu);
	seal_apply(families.ipv6);
	pasta_prepare(service, families.ipv6, mtu);
	drain_prepare(service);
	resolver_start(service, nameserver);
}

static void serve(const struct service *service)
{
	long long began = loop_now();

	loop_end_on(SERVICE_CONTROL_FD);
	loop_run();
	drain(service, began);
}

/* Nothing of the sandbox's is read before confine: its DNS queries wait, as its packets do. */
int main(void)
{
	struct service service;
	const char *nameserver = NULL;
	int mtu = 65520, before_command = false;

	service_open(&service);
	if (json_unpack(service.config, "{s?i s?s s?b !}", "mtu", &mtu, "nameserver", &nameserver,
			"before_command", &before_command) < 0)
		die("cannot understand the plan's config; compile the plan again");
	/* Ctrl-C is the command's to handle, and would end a pasta in the terminal's group. */
	setsid();
	host_path_restrict(service.writable);
	if (!tap_make(&service))
		before_command = true;
	prepare(&service, nameserver, mtu);
	if (!before_command)
		service_ready(&service);
	failure_status = EXIT_ENDS_RUN;
	if (pasta_start(&service)) {
		confine(CONFINE_INET | CONFINE_NETLINK | CONFINE_READ | CONFINE_CHILDREN);
		failure_status = EXIT_REFUSED;
		if (before_command)
			service_ready(&service);
		serve(&service);
	}
	pasta_stop();
	return 0;
}
