#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/events.h"
#include "executor/lib/service/messages.h"
#include "executor/lib/util/json.h"

static void load_list(struct host_list *list, json_t *entries)
{
	json_t *entry, *host, *from;

	if (entries && !json_is_array(entries))
		die(BAD_CONFIG);
	FOR_EACH (entry, entries) {
		if (json_unpack(entry, "{so s?o !}", "host", &host, "from", &from) < 0)
			die(BAD_CONFIG);
		host_list_add_json(list, host);
	}
}

static void add_hosts(struct host_list *list, const json_t *holder)
{
	json_t *host;

	FOR_EACH (host, member(holder, "hosts"))
		host_list_add_json(list, host);
}

void monitor_load_policy(const struct service *service)
{
	json_t *allow = NULL, *deny = NULL, *ask = NULL, *entries = NULL, *entry;
	int dns = false, trust = false, proxy = false;
	const char *mode;

	if (json_unpack(service->config, "{s?o s?o s?o s?b s?o s?b s?b !}", "allow", &allow, "deny",
			&deny, "ask", &ask, "dns", &dns, "secrets", &entries, "trust", &trust,
			"proxy", &proxy) < 0 ||
	    (ask && !json_is_object(ask)) ||
	    json_unpack(service->plan, "{s{ss}}", "network", "mode", &mode) < 0)
		die(BAD_CONFIG);
	policy_choose_mode(mode, deny || ask, allow || entries);
	policy.is_proxy = policy.egress && proxy && host_has_proxy();
	policy.ask = ask;
	load_list(&policy.allow, allow);
	load_list(&policy.deny, deny);
	if (policy.egress)
		FOR_EACH (entry, entries)
			add_hosts(&policy.allow, entry);
}

/* The sender writes this before it has read a byte of the sandbox's. */
static void await_secrets(struct service *service)
{
	json_auto_t *authority = authority_make();
	json_t *found = receive_json(sender.calls);

	if (!found)
		child_lost(&sender);
	messages_flush();
	add_hosts(&policy.with_secrets, found);
	credentials_load(service, member(found, "fingerprints"));
	service->reply = member(found, "reply");
	trust_give(service, policy.with_secrets.count > 0 ? authority : NULL);
}

/* The C library loads its name services, and reads their settings, as it needs them. */
static void allow_resolving(void)
{
	AUTO_FREE char *settings = realpath("/etc/resolv.conf", NULL);

	allow_reading_system_files();
	if (settings)
		confine_allow_reading(dirname(settings));
	confine_keep_variable("RES_OPTIONS");
	confine_keep_variable("LOCALDOMAIN");
}

/* With only the overhearer to serve, it dials nothing. */
static void confine_monitor(void)
{
	if (!parser.pid) {
		confine(CONFINE_CHILDREN);
		return;
	}
	allow_resolving();
	confine(CONFINE_INET | CONFINE_NETLINK | CONFINE_LISTEN | CONFINE_READ | CONFINE_THREADS |
		CONFINE_PAIRS | CONFINE_CHILDREN);
}

void monitor_run(struct service *service, char *const command[])
{
	if (sender.pid) {
		await_secrets(service);
		record_command(service, command);
	}
	if (policy.is_proxy)
		offer_own_proxy(service);
	events_open(service);
	refusals_prepare(service);
	ask_prepare(service);
	confine_monitor();
	work_prepare();
	tally_prepare();
	renewals_prepare(service);
	calls_prepare(service);
	callers_prepare(service);
	children_watch();
	loop_serve();
	children_finish();
	refusals_report();
	tally_finish();
	/* A thread may still be waiting for a name server. */
	_exit(0);
}
