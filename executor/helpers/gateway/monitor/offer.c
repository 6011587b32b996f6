/*
 * With @net or @net-host, each program chooses whether to use a proxy, as it does on the host. So
 * it gets the variables that the host has, and never the login in them.
 */
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/net/trust.h"
#include "executor/lib/settings/urls.h"
#include "executor/lib/util/json.h"

/* Through a proxy, these would be another machine's and not the sandbox's. */
#define OWN_LOOPBACK "localhost,127.0.0.1,::1"

bool host_has_proxy(void)
{
	for (const char *const *name = proxy_variables; *name; name++)
		if (host_setting(*name))
			return true;
	return false;
}

static void give_if_set(struct service *service, const char *name)
{
	if (host_setting(name))
		service_give_variable(service, name, host_setting(name));
}

/* The engine's variables are fixed in the plan. */
static void announce_engine(const struct service *service)
{
	if (member(service->plan, "engine") && host_has_proxy())
		warning("the container engine and its containers do not use your proxy here; with "
			"allow_hosts as the only network, they do");
}

void offer_own_proxy(struct service *service)
{
	const char *exempt = upstream_exemptions();
	AUTO_FREE char *url = format("http://%s:%d", GATEWAY_ADDRESS, GATEWAY_PROXY_PORT);
	/* A star stands for every host only where it is alone. */
	AUTO_FREE char *list = strcmp(exempt, "*") == 0
				       ? format("*")
				       : format("%s%s" OWN_LOOPBACK, exempt, *exempt ? "," : "");

	for (const char *const *name = proxy_variables; *name; name++)
		if (host_setting(*name))
			service_give_variable(service, *name, url);
	for (const char *const *name = no_proxy_variables; *name; name++)
		service_give_variable(service, *name, list);
	give_if_set(service, NODE_USES_PROXY);
	announce_engine(service);
}

/* In the host's network, a relay that added the login would lend it to every user of the host. */
void offer_hosts_proxy(struct service *service)
{
	const char *with_login = NULL;

	for (const char *const *name = proxy_variables; *name; name++) {
		const char *url = host_setting(*name);
		AUTO_FREE char *bare = url ? proxy_without_login(url) : NULL;

		if (!url)
			continue;
		service_give_variable(service, *name, bare);
		if (!with_login && strcmp(bare, url) != 0)
			with_login = *name;
	}
	for (const char *const *name = no_proxy_variables; *name; name++)
		give_if_set(service, *name);
	give_if_set(service, NODE_USES_PROXY);
	announce_engine(service);
	if (with_login)
		warning("%s goes in without its login, so the proxy may refuse; snug logs in for "
			"you under @net or allow_hosts, but not under @net-host",
			with_login);
}
