#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/service/confine.h"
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
	int dns = false;
	const char *mode;

	if (json_unpack(service->config, "{s?o s?o s?o s?b s?o !}", "allow", &allow, "deny", &deny,
			"ask", &ask, "dns", &dns, "secrets", &entries) < 0 ||
	    (ask && !json_is_object(ask)) ||
	    json_unpack(service->plan, "{s{ss}}", "network", "mode", &mode) < 0)
		die(BAD_CONFIG);
	policy_choose_mode(mode, deny || ask);
	policy.ask = ask;
	load_list(&policy.allow, allow);
	load_list(&policy.deny, deny);
	if (policy.egress)
		FOR_EACH (entry, entries)
			add_hosts(&policy.allow, entry);
}

static void put_authority_first(struct service *service, const char *at, const char *pem)
{
	AUTO_FREE char *both = format("%s%s", pem, text(member(service->reply, "files"), at));

	service_give_file(service, at, both);
}

/* The sender writes this before it has read a byte of the sandbox's. */
static void await_secrets(struct service *service)
{
	AUTO_BUFFER struct buffer pem = { 0 };
	json_t *found;

	authority_make(&pem);
	found = receive_json(sender.calls);
	if (!found)
		child_lost(&sender);
	messages_flush();
	add_hosts(&policy.with_secrets, found);
	service->reply = member(found, "reply");
	if (policy.with_secrets.count == 0)
		return;
	put_authority_first(service, GATEWAY_CA_BUNDLE, buffer_text(&pem));
	put_authority_first(service, GATEWAY_CA_EXTRA, buffer_text(&pem));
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

void monitor_run(struct service *service)
{
	if (sender.pid)
		await_secrets(service);
	allow_resolving();
	confine(CONFINE_INET | CONFINE_NETLINK | CONFINE_LISTEN | CONFINE_READ | CONFINE_THREADS |
		CONFINE_PAIRS | CONFINE_CHILDREN);
	work_prepare();
	calls_prepare(service);
	children_watch();
	loop_end_on(SERVICE_CONTROL_FD);
	loop_serve();
	children_finish();
	refusals_report();
	/* A thread may still be waiting for a name server. */
	_exit(0);
}
