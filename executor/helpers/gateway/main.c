/*
 * Serves allow_hosts, deny_hosts, ask_hosts and secrets, and the host's authorities and proxy. It
 * starts the parts of gateway.h.
 */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/parser/parser.h"
#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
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

static bool has_renewable(const json_t *entries)
{
	json_t *entry;

	FOR_EACH (entry, entries)
		if (!member(entry, "from_env"))
			return true;
	return false;
}

static void start_sender(struct service *service, json_t *entries)
{
	struct server_trust servers;

	host_path_restrict(service->writable);
	/* Before the writable list is first read, so that each renewal reads it anew. */
	if (has_renewable(entries) && child_fork(&renewer))
		renewer_run(service, entries);
	drop_openssl_variables_of_sandbox();
	servers = trust_read(service, true);
	if (child_fork(&sender))
		sender_run(service, entries, servers);
}

/* With secrets, the monitor gives the authorities once it has made the run's own. */
static void give_trust_without_secrets(struct service *service)
{
	if (!flag(service->config, "trust"))
		return;
	trust_read(service, false);
	trust_give(service, NULL);
}

/* The order matters: each child is forked before a password that is not its own is copied. */
static void start_children(struct service *service)
{
	json_t *entries = member(service->config, "secrets");
	const struct upstream *proxy;

	if (child_fork(&broker))
		broker_run(service, &policy.allow);
	if (child_fork(&parser))
		parser_run(&policy.allow, policy.egress && flag(service->config, "dns"));
	if (entries)
		start_sender(service, entries);
	else
		give_trust_without_secrets(service);
	proxy = upstream_load_for_requests();
	if (proxy && child_fork(&forwarder))
		forwarder_run(proxy->login);
	upstream_load_for_tunnels();
}

static bool has_mode(const struct service *service, const char *mode)
{
	return text_is(member(service->plan, "network"), "mode", mode);
}

/* With a network of its own, the sandbox comes to the gateway only for a secret or a proxy. */
static bool carries_connections(const struct service *service)
{
	return has_mode(service, "none") || member(service->config, "secrets") || policy.is_proxy;
}

int main(int argc, char **argv)
{
	static struct service service;
	bool records_lookups;

	service_open(&service);
	monitor_load_policy(&service);
	messages_open();
	records_lookups = policy.egress && variable(service.variables, "record");
	if (records_lookups && child_fork(&overhearer))
		overhearer_run(&service,
			       flag(service.config, "dns") ? GATEWAY_ADDRESS : EGRESS_RESOLVER);
	if (carries_connections(&service))
		start_children(&service);
	else
		give_trust_without_secrets(&service);
	if (parser.pid || overhearer.pid)
		monitor_run(&service, argv + (argc > 0));
	if (has_mode(&service, "host") && flag(service.config, "proxy"))
		offer_hosts_proxy(&service);
	service_ready(&service);
	return 0;
}
