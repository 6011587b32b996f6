/* Which destinations the sandbox may reach. Nothing here touches the network. */
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"

struct policy policy;

void policy_choose_mode(const char *mode, bool restricts, bool names_hosts)
{
	bool is_shared = strcmp(mode, "host") == 0;

	policy.egress = strcmp(mode, "egress") == 0;
	if ((is_shared && names_hosts) || ((is_shared || policy.egress) && restricts))
		die("the plan's network lets the sandbox go around its list of hosts or its secrets; "
		    "compile the plan again");
}

/* With the internet, any port of a listed name is open. Other names come here only for a proxy. */
enum verdict policy_judge(const struct host *destination)
{
	if (host_list_has(&policy.deny, destination, host_denies))
		return VERDICT_DENIED;
	if (policy.is_proxy)
		return VERDICT_ALLOWED;
	if (host_list_has(&policy.allow, destination,
			  policy.egress ? host_covers_name : host_allows))
		return VERDICT_ALLOWED;
	return host_list_has(&policy.declined, destination, host_allows) ? VERDICT_DECLINED
									 : VERDICT_UNLISTED;
}

enum verdict policy_judge_name(const struct host *name)
{
	if (host_list_has(&policy.deny, name, host_denies))
		return VERDICT_DENIED;
	if (host_list_has(&policy.allow, name, host_covers_name))
		return VERDICT_ALLOWED;
	return host_list_has(&policy.declined, name, host_allows) ? VERDICT_DECLINED
								  : VERDICT_UNLISTED;
}

/* No range stands for this machine, whose address may lie in any. */
static bool names_address(const struct host *pattern, const struct host *address)
{
	return pattern->kind == HOST_ADDRESS && host_allows(pattern, address);
}

char *policy_judge_address(const struct host *address, bool own, bool *is_unlisted)
{
	const char *class = address_class(&address->address);
	struct host plain = host_beyond_nat64(address);

	if (host_list_has(&policy.deny, address, host_denies) ||
	    host_list_has(&policy.deny, &plain, host_denies))
		return format("its address, %s, is in deny_hosts", address->name);
	if (policy.egress && address_is_private(&address->address))
		class = NULL;
	if (own && (!class || address_is_private(&address->address)))
		class = "this machine's own";
	if (!class)
		return NULL;
	if (policy.egress)
		return format("%s is %s address, which @net does not reach", address->name, class);
	if (host_list_has(&policy.allow, address, own ? names_address : host_allows))
		return NULL;
	*is_unlisted = true;
	return format("it leads to %s, %s address; if that is right, add \"%s\" to allow_hosts",
		      address->name, class, host_text(address).text);
}
