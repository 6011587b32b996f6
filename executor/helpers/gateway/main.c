/* Serves allow_hosts, deny_hosts, ask_hosts and secrets. It starts the parts of gateway.h. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/parser/parser.h"
#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/service/messages.h"
#include "executor/lib/util/json.h"

/* Through these, a file in the project would load code into the monitor and the sender. */
static void drop_openssl_variables_of_sandbox(void)
{
	json_auto_t *withheld = host_variables_withheld();
	json_t *name;

	FOR_EACH (name, withheld)
		if (strncmp(json_string_value(name), "OPENSSL_", strlen("OPENSSL_")) == 0)
			unsetenv(json_string_value(name));
}

static void start_sender(struct service *service, json_t *entries)
{
	host_path_restrict(service->writable);
	drop_openssl_variables_of_sandbox();
	if (child_fork(&sender))
		sender_run(service, entries);
}

/* The order matters: each child is forked before a password that is not its own is copied. */
static void start_children(struct service *service)
{
	json_t *entries = member(service->config, "secrets");
	const struct upstream *proxy;

	messages_open();
	if (child_fork(&broker))
		broker_run(service, &policy.allow, policy.ask);
	if (child_fork(&parser))
		parser_run(&policy.allow, policy.egress && flag(service->config, "dns"));
	if (entries)
		start_sender(service, entries);
	proxy = upstream_load_for_requests();
	if (proxy && child_fork(&forwarder))
		forwarder_run(proxy->login);
	upstream_load_for_tunnels();
}

int main(void)
{
	struct service service;

	service_open(&service);
	monitor_load_policy(&service);
	start_children(&service);
	monitor_run(&service);
}
