/* Finds the server that Codex uses on the host, and the keys that it sends there. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/codex/codex.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/urls.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define USUAL_URL "https://api.openai.com/v1"
#define BASE_URL "OPENAI_BASE_URL"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

struct route {
	char *url;
	const char *setting;
	const json_t *provider;
};

json_t *codex_dotenv(struct setup *setup)
{
	AUTO_FREE char *content = read_text(setup, setup->directory, ".env");
	json_t *variables = json_object();

	for (char *rest = content, *line; (line = strsep(&rest, "\r\n"));) {
		char *name = line + strspn(line, " \t"), *end, *value;

		if (strncmp(name, "export ", strlen("export ")) == 0)
			name += strlen("export ");
		end = name + strspn(name, NAME_LETTERS);
		value = end + strspn(end, " \t");
		if (end == name || *value != '=')
			continue;
		value += 1 + strspn(value + 1, " \t\"'");
		value[strcspn(value, " \t\"'")] = '\0';
		*end = '\0';
		bytes_put(variables, name, json_string_nocheck(value));
	}
	return variables;
}

static const char *if_set(const char *value)
{
	return value && *value ? value : NULL;
}

static const char *host_variable(const struct codex_start *start, const char *name)
{
	return if_set(member(start->dotenv, name) ? text(start->dotenv, name) : getenv(name));
}

static char *built_in_url(const char *name, const json_t *provider)
{
	const char *region = text(member(provider, "aws"), "region");
	const char *port = if_set(getenv("CODEX_OSS_PORT"));

	if (strcmp(name, "amazon-bedrock") == 0)
		return format("https://bedrock-mantle.%s.api.aws", region ? region : "us-east-1");
	if (!name_is_among(plain_name(name), "lmstudio ollama"))
		return format(USUAL_URL);
	if (if_set(getenv("CODEX_OSS_BASE_URL")))
		return format("%s", getenv("CODEX_OSS_BASE_URL"));
	if (!port)
		port = strcmp(name, "ollama") == 0 ? "11434" : "1234";
	return format("http://localhost:%s", port);
}

/* `variable` is the value of OPENAI_BASE_URL. The route's URL is the caller's to free. */
static struct route route_of(const json_t *settings, const char *variable)
{
	const char *name = text(settings, "model_provider");
	const char *url = if_set(text(settings, "openai_base_url"));
	const json_t *provider = name ? member(member(settings, "model_providers"), name) : NULL;

	if (name && strcmp(name, "openai") != 0) {
		url = text(provider, "base_url");
		return (struct route){ url ? without_logins_or_queries(url)
					   : built_in_url(name, provider),
				       "model_provider", provider };
	}
	if (url)
		return (struct route){ without_logins_or_queries(url),
				       .setting = "openai_base_url" };
	if (variable)
		return (struct route){ without_logins_or_queries(variable), .setting = BASE_URL };
	return (struct route){ format(USUAL_URL), .setting = "" };
}

static const char *base_url_inside(const struct setup *setup, const struct codex_start *start)
{
	if (sandbox_has_variable(setup, BASE_URL))
		return host_variable(start, BASE_URL);
	if (is_omitted(setup, BASE_URL) || !supplies_variable(setup, BASE_URL))
		return NULL;
	return if_set(getenv(BASE_URL));
}

/* Returns the key if the host has it and the sandbox has not. */
static json_t *add_variable(const struct setup *setup, const struct codex_start *start,
			    json_t *keys, const char *name)
{
	json_t *key = name && host_variable(start, name) ? key_in_variable(name) : NULL;

	if (!key)
		return NULL;
	if (!getenv(name))
		bytes_put(key, "first", json_string("export the variable that .env has"));
	append(keys, key);
	return sandbox_has_variable(setup, name) ? NULL : key;
}

/* The same for the keys that Codex takes as its login. */
static json_t *add_login(const struct setup *setup, const struct codex_start *start, json_t *keys)
{
	AUTO_FREE char *path = setup->login_file
				       ? expand(setup->service->variables, setup->login_file)
				       : format("%s/%s", setup->directory, setup->agent->login);
	AUTO_FREE char *at = format("%s/%s", setup->inside_directory, setup->agent->login);
	json_t *lost = add_variable(setup, start, keys, "CODEX_API_KEY");
	json_t *lost_token = add_variable(setup, start, keys, "CODEX_ACCESS_TOKEN");

	if (json_string_length(member(start->login, "OPENAI_API_KEY")) > 0) {
		json_t *key = key_in_file("CODEX_LOGIN_KEY", path, "OPENAI_API_KEY");

		append(keys, key);
		if (!lost && codex_logs_in_by_key(start->login) && !setup->key_placeholder &&
		    !shows_file(setup, at, path) && !sandbox_has_variable(setup, "CODEX_API_KEY"))
			lost = key;
	}
	add_variable(setup, start, keys, "OPENAI_API_KEY");
	return lost ? lost : lost_token;
}

/* The setting that holds a key, if the provider has lost one on its way in. */
static const char *lost_literal(const json_t *host, const json_t *inside)
{
	const char *name;
	json_t *value;

	if (member(host, "experimental_bearer_token") &&
	    !member(inside, "experimental_bearer_token"))
		return "experimental_bearer_token";
	if (member(host, "auth") && !member(inside, "auth"))
		return "auth";
	json_object_foreach (member(host, "http_headers"), name, value)
		if (name_has_secret(name) && !member(member(inside, "http_headers"), name))
			return "http_headers";
	json_object_foreach (member(host, "query_params"), name, value)
		if (name_has_secret(name) && !member(member(inside, "query_params"), name))
			return "query_params";
	return NULL;
}

static json_t *add_literal(json_t *keys, const char *provider, const char *part)
{
	AUTO_FREE char *setting = format("model_providers.%s.%s", provider, part);
	json_t *key = key_in_variable("PROVIDER_KEY");

	bytes_put(key, "setting", json_string_nocheck(setting));
	bytes_put(
		key, "first",
		json_string("export the key as PROVIDER_KEY, name that variable in the provider's "
			    "env_key or env_http_headers instead"));
	append(keys, key);
	return key;
}

static void find_keys(const struct setup *setup, const struct codex_start *start,
		      const json_t *provider, const json_t *inside, struct endpoint *endpoint)
{
	const char *literal = lost_literal(provider, inside), *header;
	bool uses_login = !*endpoint->setting || strcmp(endpoint->setting, "model_provider") != 0 ||
			  flag(provider, "requires_openai_auth");
	bool has_own_key =
		text(provider, "env_key") || member(provider, "experimental_bearer_token");
	json_t *lost = add_variable(setup, start, endpoint->keys, text(provider, "env_key"));
	json_t *name, *other;

	json_object_foreach (member(provider, "env_http_headers"), header, name) {
		other = add_variable(setup, start, endpoint->keys, json_string_value(name));
		lost = lost ? lost : other;
	}
	if (text_is(start->host, "model_provider", "amazon-bedrock") && !lost)
		lost = add_variable(setup, start, endpoint->keys, "AWS_BEARER_TOKEN_BEDROCK");
	if (literal && !lost)
		lost = add_literal(endpoint->keys, text(start->host, "model_provider"), literal);
	/* Those who never use the vendor keep their own server's key in its places too. */
	if (uses_login || !start->profile) {
		other = add_login(setup, start, endpoint->keys);
		if (uses_login && !has_own_key && !lost)
			lost = other;
	}
	endpoint->lost_key = lost;
}

void codex_check_endpoint(struct setup *setup, const struct codex_start *start)
{
	struct route host = route_of(start->host, host_variable(start, BASE_URL));
	struct route inside = route_of(start->inside, base_url_inside(setup, start));
	AUTO_FREE char *host_url = host.url;
	AUTO_FREE char *inside_url = inside.url;
	json_auto_t *keys = json_array();
	struct endpoint endpoint = { host_url, host.setting, .keys = keys,
				     .arrives = strcmp(host_url, inside_url) == 0 };

	find_keys(setup, start, host.provider, inside.provider, &endpoint);
	/*
	 * A profile that lacks a variable fails by itself. But Codex passes over one that is
	 * missing, and may send its login in place of a key that the file has lost.
	 */
	endpoint.is_in_use = !start->profile || !endpoint.arrives ||
			     lost_literal(host.provider, inside.provider);
	endpoint.is_a_profiles = start->profile;
	if (start->profile && !is_omitted(setup, host.setting))
		endpoint.setting = start->profile;
	check_endpoint(setup, &endpoint);
}
