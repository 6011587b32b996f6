/* What the plan gives the sandbox: files, variables, secrets and hosts. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/host/hidden.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/rules.h"
#include "executor/lib/util/json.h"

bool is_omitted(const struct setup *setup, const char *key)
{
	return name_is_chosen(&setup->sifter, "omit", plain_name(key));
}

bool shows_file(const struct setup *setup, const char *at, const char *path)
{
	AUTO_FREE char *shown = inside_to_host(&setup->sifter.inside, at);

	return shown && is_same_file(shown, path);
}

bool is_hidden(const struct setup *setup, const char *at)
{
	return plan_hides_name(setup->service->plan, setup->service->variables, at,
			       HIDDEN_BY_ANYONE);
}

bool supplies_file(const struct setup *setup, const char *at)
{
	return text_is(member(setup->sifter.inside.mounts, at), "service", setup->agent->name);
}

bool sandbox_has_variable(const struct setup *setup, const char *name)
{
	const char *source = text(secret_named(setup, name), "from_env");

	return inside_variable(&setup->sifter.inside, name) && (!source || getenv(source));
}

bool supplies_variable(const struct setup *setup, const char *name)
{
	json_t *entry;

	FOR_EACH (entry, member(setup->service->plan, "environ"))
		if (text_is(entry, "service", setup->agent->name) &&
		    setting_matches(text(entry, "name"), name))
			return true;
	return false;
}

static const json_t *gateway_config(const struct setup *setup)
{
	return member(plan_service(setup->service->plan, "gateway"), "config");
}

json_t *plan_secrets(const struct setup *setup)
{
	return member(gateway_config(setup), "secrets");
}

const json_t *secret_named(const struct setup *setup, const char *name)
{
	json_t *secret;

	FOR_EACH (secret, plan_secrets(setup))
		if (text_is(secret, "name", name))
			return secret;
	return NULL;
}

bool secret_reads(const struct setup *setup, const json_t *secret, const json_t *key)
{
	AUTO_FREE char *file = NULL;

	if (text(key, "from_env"))
		return text_is(secret, "from_env", text(key, "from_env"));
	if (!text(key, "from_file") || !text(secret, "from_file"))
		return false;
	file = expand(setup->service->variables, text(secret, "from_file"));
	return text_is(secret, "json_key", text(key, "json_key")) &&
	       is_same_file(file, text(key, "from_file"));
}

bool is_loopback(const struct host *server)
{
	if (server->kind == HOST_ADDRESS)
		return address_is_loopback(&server->address);
	return strcmp(server->name, "localhost") == 0;
}

static bool has_host_port(const struct setup *setup, uint16_t port)
{
	json_t *service, *socket;

	FOR_EACH (service, member(setup->service->plan, "services"))
		FOR_EACH (socket, member(service, "listen"))
			if (number(socket, "tcp") == port && !member(socket, "side"))
				return true;
	return false;
}

static bool is_listed(const json_t *rules, const struct host *server,
		      bool (*covers)(const struct host *, const struct host *))
{
	struct host pattern;
	json_t *rule;

	FOR_EACH (rule, rules)
		if (text(rule, "host") && !host_parse_entry(text(rule, "host"), &pattern) &&
		    covers(&pattern, server))
			return true;
	return false;
}

bool sandbox_reaches(const struct setup *setup, const struct host *server)
{
	const json_t *network = member(setup->service->plan, "network");
	const json_t *gateway = gateway_config(setup);

	if (text_is(network, "mode", "host"))
		return true;
	if (is_listed(member(gateway, "deny"), server, host_denies))
		return false;
	if (is_listed(member(gateway, "allow"), server, host_allows))
		return true;
	if (is_loopback(server))
		return has_host_port(setup, server->port);
	return text_is(network, "mode", "egress") || member(gateway, "ask");
}
