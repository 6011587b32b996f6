/* Decides whether a plan with a good signature may run. snugx asks about all but the plain case. */
#include <unistd.h>

#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

int main(void)
{
	struct service service;

	service_open(&service);
	program_name = "snugx";
	if (!flag(service.config, "trusted"))
		die("the plan is signed by an untrusted key, %s; compile your own, or if its holder "
		    "may run programs as you, use `snugc key trust FILE`",
		    text(service.config, "signer"));
	if (member(service.plan, "expires"))
		die("the plan has an end, which this snug cannot judge; upgrade snug");
	service_ready(&service);
	_exit(0);
}
