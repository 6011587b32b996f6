/* Keeps an agent's requests, and the keys of a company's server, from going to another server. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/settings/urls.h"
#include "executor/lib/util/json.h"

#define AFTER_SCHEME "://"

json_t *key_in_variable(const char *name)
{
	return json_pack("{ss ss ss}", "name", name, "setting", name, "from_env", name);
}

json_t *key_in_file(const char *name, const char *path, const char *json_key)
{
	return json_pack("{ss ss so ss}", "name", name, "setting", json_key, "from_file",
			 json_string_nocheck(path), "json_key", json_key);
}

static bool has_tls(const char *url)
{
	return strncasecmp(url, "https:", strlen("https:")) == 0;
}

static bool server_of(const char *url, struct host *server)
{
	AUTO_FREE char *bare = without_logins_or_queries(url);
	const char *start = strstr(bare, AFTER_SCHEME);

	if (!start)
		return false;
	start += strlen(AFTER_SCHEME);
	if (!host_parse_bytes(start, strcspn(start, "/#"), server))
		return false;
	if (!server->port)
		server->port = has_tls(url) ? PORT_HTTPS : PORT_HTTP;
	return true;
}

static bool is_vendors(const struct setup *setup, const struct host *host)
{
	json_auto_t *names = words_of(setup->agent->vendor_hosts);
	struct host vendor;
	json_t *name;

	FOR_EACH (name, names)
		if (!host_parse(json_string_value(name), &vendor) &&
		    (host_covers_name(&vendor, host) || host_covers_name(host, &vendor)))
			return true;
	return false;
}

static bool goes_to_vendor(const struct setup *setup, const json_t *secret)
{
	struct host host;
	json_t *name;

	FOR_EACH (name, member(secret, "hosts"))
		if (json_is_string(name) && !host_parse(json_string_value(name), &host) &&
		    is_vendors(setup, &host))
			return true;
	return false;
}

const char *secret_for_vendor(const struct setup *setup, const json_t *keys)
{
	json_t *secret, *key;

	FOR_EACH (secret, plan_secrets(setup))
		FOR_EACH (key, keys)
			if (secret_reads(setup, secret, key) && goes_to_vendor(setup, secret))
				return text(secret, "name") ? text(secret, "name") : "";
	return NULL;
}

static char *line_for_server(const struct host *server)
{
	struct host rule = host_as_rule(server);

	if (is_loopback(server))
		return format("host_ports = [%u]", server->port);
	return format("allow_hosts = [\"%s\"]", host_text(&rule).text);
}

static char *source_of(const json_t *key)
{
	if (text(key, "from_file"))
		return format("from_file = \"%s\", json_key = \"%s\"", text(key, "from_file"),
			      text(key, "json_key"));
	if (member(key, "from_command"))
		return format("from_command = [\"PROGRAM\"]");
	return format("from_env = \"%s\"", text(key, "name"));
}

/* The gateway masks a key only within TLS, and not on its way to one of the host's own ports. */
static char *line_for_key(const struct setup *setup, const json_t *key, const char *url,
			  const struct host *server)
{
	struct host rule = host_as_rule(server);
	AUTO_FREE char *source = source_of(key);

	if (has_tls(url) && !is_loopback(server))
		return format("secrets.%s = { %s, hosts = [\"%s\"], headers = %s }",
			      text(key, "name"), source, host_text(&rule).text,
			      setup->agent->key_headers);
	if (text(key, "from_env"))
		return format("environ.inherit.%s = true", text(key, "name"));
	return format("environ.set.%s = \"KEY\"", text(key, "name"));
}

/* The user would have to fill the key in, and a shell's history is no place for one. */
static bool lacks_value(const char *line)
{
	return line && strncmp(line, "environ.set.", strlen("environ.set.")) == 0;
}

/* Ends the launch. It says `why`, and gives a profile with which the endpoint works. */
_Noreturn static void refuse(const struct setup *setup, const struct endpoint *endpoint,
			     const struct host *server, const json_t *key, const char *why)
{
	const char *agent = setup->agent->name, *first = text(key, "first");
	char *reach = line_for_server(server);
	char *login = key ? line_for_key(setup, key, endpoint->url, server) : NULL;
	char *unused =
		format("add settings.omit = [\"%s:%s\"] if you do not use that here, or else ",
		       agent, endpoint->setting);

	warning("%s uses %s on the host, by %s, and %s; %s%s%sin place of @%s-net, select a profile "
		"with these lines: include = [\"@%s\"]; %s%s%s",
		agent, server->name, endpoint->setting, why, endpoint->is_a_profiles ? unused : "",
		first ? first : "", first ? ", and " : "", agent, agent, reach, login ? "; " : "",
		login ? login : "");
	if (!lacks_value(login))
		offer_grant(setup->sifter.site, format("include = [\"@%s\"]\n%s\n%s", agent, reach,
						       login ? login : ""));
	_exit(failure_status);
}

static void keep_keys_from_vendor(const struct setup *setup, const struct endpoint *endpoint,
				  const struct host *server)
{
	const char *secret = secret_for_vendor(setup, endpoint->keys);
	const json_t *first = json_array_get(endpoint->keys, 0);

	if (secret)
		refuse(setup, endpoint, server, endpoint->lost_key ? endpoint->lost_key : first,
		       format("the secret %s would take that server's key to the vendor", secret));
}

/* The agent inside then falls back on its vendor, with whatever key it finds. */
static void check_omitted(const struct setup *setup, const struct endpoint *endpoint,
			  const struct host *server)
{
	json_t *key;

	FOR_EACH (key, endpoint->keys) {
		const char *name = text(key, "from_env");

		if (name && flag(inside_variable(&setup->sifter.inside, name), "inherit"))
			die("without %s, %s would send %s, the key of %s, to the vendor; take one of "
			    "the two out of settings.omit or environ.inherit",
			    endpoint->setting, setup->agent->name, name, server->name);
	}
}

static void announce_lost_key(struct setup *setup, const struct endpoint *endpoint,
			      const struct host *server)
{
	const json_t *key = endpoint->lost_key;
	const char *setting = text(key, "setting"), *first = text(key, "first");
	AUTO_FREE char *line = line_for_key(setup, key, endpoint->url, server);
	bool has_secret = secret_named(setup, text(key, "name"));
	AUTO_FREE char *cure = NULL;

	if (has_secret)
		cure = format("put it where the secret %s is read from", text(key, "name"));
	else
		cure = format("%s%sadd %s to a profile", first ? first : "", first ? ", and " : "",
			      line);
	if (!say(&setup->sifter, "the key of %s stays out; %s, or add settings.omit = [\"%s:%s\"]",
		 setting, cure, setup->agent->name, setting))
		return;
	if (has_secret || lacks_value(line))
		offer_omitting(setup->sifter.site, setup->agent->name, setting);
	else
		offer_grant(setup->sifter.site, line);
}

/* Without its key, an agent sends the next login that it finds, which the host's never sent there.
 */
static void check_lost_key(struct setup *setup, const struct endpoint *endpoint,
			   const struct host *server)
{
	const char *setting = text(endpoint->lost_key, "setting");

	if (!setting || is_omitted(setup, setting))
		return;
	if (!is_vendors(setup, server))
		refuse(setup, endpoint, server, endpoint->lost_key,
		       format("the key of %s stays out", setting));
	announce_lost_key(setup, endpoint, server);
}

static void check_in_use(struct setup *setup, const struct endpoint *endpoint,
			 const struct host *server)
{
	const char *agent = setup->agent->name;
	AUTO_FREE char *line = line_for_server(server);

	if (!endpoint->arrives)
		refuse_or_omit(
			&setup->sifter, endpoint->setting,
			"%s could reach another server than on the host, as %s cannot go in: compile the "
			"plan anew with @%s, and let no profile hide or replace that setting, or add "
			"settings.omit = [\"%s:%s\"] to a profile",
			agent, endpoint->setting, agent, agent, endpoint->setting);
	check_lost_key(setup, endpoint, server);
	if (*endpoint->setting && !sandbox_reaches(setup, server) &&
	    say(&setup->sifter, "%s leads to %s, which cannot be reached; add %s to a profile",
		endpoint->setting, server->name, line))
		offer_grant(setup->sifter.site, line);
}

void check_endpoint(struct setup *setup, const struct endpoint *endpoint)
{
	bool is_dropped = !endpoint->arrives && is_omitted(setup, endpoint->setting);
	struct host server;

	if (!server_of(endpoint->url, &server)) {
		if (secret_for_vendor(setup, endpoint->keys) ||
		    (endpoint->is_in_use && !is_dropped && setup->sifter.has_network))
			die("%s's %s names no server that snug can make out; correct it",
			    setup->agent->name, endpoint->setting);
		return;
	}
	if (!setup->sifter.has_network && !sandbox_reaches(setup, &server))
		return;
	if (!is_vendors(setup, &server)) {
		keep_keys_from_vendor(setup, endpoint, &server);
		if (is_dropped)
			check_omitted(setup, endpoint, &server);
	}
	if (endpoint->is_in_use && !is_dropped)
		check_in_use(setup, endpoint, &server);
}
