/*
 * Tells `snugc gc` whose store this is, and that a run uses it. No plan names this helper: snugx
 * starts it for a plan that keeps anything in the target's store.
 */
#include <unistd.h>

#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/owner.h"

int main(void)
{
	struct service service;

	service_open(&service);
	store_claim(service.variables);
	confine(CONFINE_NOTHING);
	service_ready(&service);
	service_wait_for_end();
	_exit(0);
}
