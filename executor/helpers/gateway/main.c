/* Serves allow_hosts, deny_hosts, ask_hosts and secrets. */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/service/confine.h"

static void load_list(struct host_list *list, json_t *entries)
{
	json_t *entry, *host, *from;
	size_t i;

	if (entries && !json_is_array(entries))
		die(BAD_CONFIG);
	json_array_foreach (entries, i, entry) {
		if (json_unpack(entry, "{so s?o !}", "host", &host, "from", &from) < 0)
			die(BAD_CONFIG);
		host_list_add_json(list, host);
	}
}

static void divert_hosts_of_secrets(const json_t *entries)
{
	json_t *entry, *host;
	size_t i, j;

	json_array_foreach (entries, i, entry)
		json_array_foreach (json_object_get(entry, "hosts"), j, host)
			host_list_add_json(&policy.allow, host);
}

/* The C library loads its name services, and reads their settings, as it needs them. */
static void allow_resolving(void)
{
	static const char *const places[] = { "/etc", "/usr", "/lib", "/lib64", "/nix/store" };
	AUTO_FREE char *settings = realpath("/etc/resolv.conf", NULL);

	for (size_t i = 0; i < ARRAY_LEN(places); i++)
		confine_allow_reading(places[i]);
	if (settings)
		confine_allow_reading(dirname(settings));
}

int main(void)
{
	json_t *allow = NULL, *deny = NULL, *ask = NULL, *entries = NULL;
	int dns = false;
	struct service service;
	const char *mode;

	service_open(&service);
	if (json_unpack(service.config, "{s?o s?o s?o s?b s?o !}", "allow", &allow, "deny", &deny,
			"ask", &ask, "dns", &dns, "secrets", &entries) < 0 ||
	    (ask && !json_is_object(ask)) ||
	    json_unpack(service.plan, "{s{ss}}", "network", "mode", &mode) < 0)
		die(BAD_CONFIG);
	policy_choose_mode(mode, deny || ask);
	policy.ask = ask;
	load_list(&policy.allow, allow);
	load_list(&policy.deny, deny);
	upstream_load();
	if (policy.egress)
		divert_hosts_of_secrets(entries);
	broker_start(&service, &policy.allow);
	if (entries) {
		secrets_load(&service, entries);
		tls_start(&service);
	}
	allow_resolving();
	confine(CONFINE_INET | CONFINE_NETLINK | CONFINE_LISTEN | CONFINE_READ | CONFINE_THREADS);
	work_prepare();
	names_publish_addresses();
	closed_ports_watch();
	resolver_start(policy.egress && dns);
	service_serve(&service);
	refusals_report();
	broker_stop();
	/* A thread may still be waiting for a name server. */
	_exit(0);
}
