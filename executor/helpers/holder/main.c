/* Started when a port of the host is taken. If another run holds it, this says so and ends the
 * launch. */
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

static bool holds(const json_t *run, const char *protocol, const json_t *port)
{
	json_t *socket;

	FOR_EACH (socket, member(run, "listens"))
		if (json_equal(member(socket, protocol), port))
			return true;
	return false;
}

int main(void)
{
	struct service service;
	const char *protocol;
	json_t *runs, *run, *port;

	service_open(&service);
	program_name = "snugx";
	protocol = member(service.config, "tcp") ? "tcp" : "udp";
	port = member(service.config, protocol);
	runs = runs_list(service.variables, false);
	FOR_EACH (run, runs) {
		const char *name = text(run, *text(run, "name") ? "name" : "id");

		if (holds(run, protocol, port) &&
		    !text_is(run, "id", variable(service.variables, "run")))
			die("cannot listen on port %d of the host: your run %s, in %s, has it; end that with "
			    "`snugc stop %s`, or join it with `snugc exec %s`",
			    (int)json_integer_value(port), name, text(run, "target"),
			    text(run, "id"), text(run, "id"));
	}
	service_ready(&service);
	_exit(0);
}
