/* Describes what the sandbox gets of the host's authorities and proxy. */
#include "compiler/features/network/network.h"
#include "compiler/features/trust/trust.h"
#include "executor/lib/util/json.h"

/* Any other value is left to be shown raw. */
static bool take_flag(struct report *report, const json_t *service, const char *key)
{
	const json_t *config = member(service, "config");

	return flag(config, key) && report_take(report, config, key);
}

void describe_trust(struct report *report, const json_t *service)
{
	if (take_flag(report, service, "trust"))
		report_network_grant(
			report, service,
			(struct fact){ .kind = "trust",
				       .subject = "your authorities",
				       .detail = "certificates only, read at launch" });
	if (!take_flag(report, service, "proxy"))
		return;
	report_network_grant(report, service,
			     (struct fact){ .kind = "proxy",
					    .subject = "yours, if you have one",
					    .detail = "its login stays outside" });
	if (!plan_shares_network(report))
		report_say(report, SECTION_REACHES,
			   "If you have a proxy, it can use that as you, but not read the login.");
}
