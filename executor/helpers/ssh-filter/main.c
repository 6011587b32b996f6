/* Stands before the host's ssh-agent, and lets through only what the plan's keys may sign. */
#include "executor/helpers/ssh-filter/filter.h"
#include "executor/helpers/ssh-filter/hostkey.h"
#include "executor/helpers/ssh-filter/monitor.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/service/confine.h"

static void take_field(struct reader *handed, struct buffer *value)
{
	struct reader field;

	if (!read_field(handed, BUFFER_MAX_BYTES, &field))
		die("cannot understand this helper's other process");
	buffer_add(value, field.next, field.left);
}

int main(void)
{
	static struct service service;
	static struct filter filter;
	struct reader handed;

	service_open(&service);
	handed = monitor_start(&service, &agent_monitor);
	take_field(&handed, &filter.policy.login_key);
	take_field(&handed, &filter.policy.signing_key);
	take_field(&handed, &filter.policy.host_keys);
	host_key_prepare();
	confine(CONFINE_NOTHING);
	for (size_t i = 0; i < service.socket_count; i++)
		loop_accept(service.sockets[i], filter_accept, &filter);
	service_serve(&service);
	if (filter.refused_login)
		warning("a login was not signed, as the server did not show a known key of %s; check "
			"identity.ssh.host and ~/.ssh/known_hosts, and use OpenSSH 8.9 or later",
			json_string_value(json_object_get(service.config, "host")));
	return 0;
}
