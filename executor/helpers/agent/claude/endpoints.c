/* Finds the servers that Claude Code uses on the host, and the keys that it sends them. */
#include <string.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define BASE_URL "ANTHROPIC_BASE_URL"
#define MAX_PROJECT_FILE ((size_t)1 << 20)

/* Another provider than the vendor. Lists have words between spaces, and the first set wins. */
static const struct cloud {
	const char *flag, *url_variable;
	/* Otherwise its host is `before`, the value of a variable or else `usual`, and `after`. */
	const char *before, *variables, *usual, *after;
	const char *keys;
	/* What says that it needs no login, and where the cloud's own login is kept. */
	const char *skip, *login_directory, *login_variable;
} clouds[] = {
	{ "CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL", "bedrock-runtime.",
	  "AWS_REGION AWS_DEFAULT_REGION", "us-east-1", ".amazonaws.com",
	  "AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", ".aws",
	  "AWS_ACCESS_KEY_ID" },
	{ "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL", "", "ANTHROPIC_FOUNDRY_RESOURCE",
	  "RESOURCE", ".services.ai.azure.com",
	  "ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
	  ".azure", "AZURE_CLIENT_ID" },
	{ "CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL", "aws-external-anthropic.",
	  "AWS_REGION AWS_DEFAULT_REGION", "us-east-1", ".api.aws", "ANTHROPIC_AWS_API_KEY",
	  "CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH", ".aws", "AWS_ACCESS_KEY_ID" },
	{ "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL", "", "",
	  "claude", ".googleapis.com", "", "CLAUDE_CODE_SKIP_ANTHROPIC_GOOGLE_CLOUD_AUTH",
	  ".config/gcloud", "GOOGLE_APPLICATION_CREDENTIALS" },
	{ "CLAUDE_CODE_USE_MANTLE", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "bedrock-mantle.",
	  "AWS_REGION AWS_DEFAULT_REGION", "us-east-1", ".api.aws", "AWS_BEARER_TOKEN_BEDROCK",
	  "CLAUDE_CODE_SKIP_MANTLE_AUTH", ".aws", "AWS_ACCESS_KEY_ID" },
	{ "CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL", "", "CLOUD_ML_REGION", "us-east5",
	  "-aiplatform.googleapis.com", "", "CLAUDE_CODE_SKIP_VERTEX_AUTH", ".config/gcloud",
	  "GOOGLE_APPLICATION_CREDENTIALS" },
};

struct survey {
	struct setup *setup;
	const json_t *layers;
	json_t *keys; /* for the vendor's own protocol, in the order in which Claude Code takes them
		       */
};

static const char *value_of(const struct survey *survey, const char *name)
{
	return layer_value(layer_setting(survey->layers, name), name);
}

static bool is_on(const struct survey *survey, const char *name)
{
	const char *value = value_of(survey, name);

	return value && name_is_among(plain_name(value), "1 true yes on");
}

/* The name of the variable as settings.omit has it. */
static char *setting_of(const json_t *layer, const char *name)
{
	return format("%s%s", member(layer, "file") ? "env." : "", name);
}

static bool is_dropped(const struct survey *survey, const json_t *layer, const char *name)
{
	AUTO_FREE char *setting = setting_of(layer, name);

	return is_omitted(survey->setup, name) || is_omitted(survey->setup, setting);
}

static bool variable_arrives(const struct survey *survey, const json_t *layer, const char *name)
{
	if (flag(layer, "whole") || sandbox_has_variable(survey->setup, name))
		return true;
	if (is_dropped(survey, layer, name))
		return false;
	return member(layer, "file") ? flag(layer, "arrives")
				     : supplies_variable(survey->setup, name);
}

/* Adds one key for each place that has the variable. */
static void add_keys(const struct survey *survey, json_t *keys, const char *names)
{
	json_auto_t *words = words_of(names);
	json_t *word, *layer;

	FOR_EACH (word, words)
		FOR_EACH (layer, survey->layers) {
			const char *name = json_string_value(word), *file = text(layer, "file");
			AUTO_FREE char *setting = setting_of(layer, name);
			json_t *key;

			if (!layer_value(layer, name))
				continue;
			key = file ? key_in_file(name, file, setting) : key_in_variable(name);
			if (flag(layer, "whole") || sandbox_has_variable(survey->setup, name))
				bytes_put(key, "arrives", json_true());
			append(keys, key);
		}
}

static void add_helper_key(const struct survey *survey)
{
	const struct setup *setup = survey->setup;
	bool is_replaced = sandbox_has_variable(setup, "ANTHROPIC_AUTH_TOKEN") ||
			   sandbox_has_variable(setup, "ANTHROPIC_API_KEY") ||
			   name_is_chosen(&setup->sifter, "carry", plain_name("apiKeyHelper"));
	json_t *layer;

	FOR_EACH (layer, survey->layers)
		if (json_string_length(member(member(layer, "settings"), "apiKeyHelper")) > 0)
			append(survey->keys,
			       json_pack("{ss ss sb sb}", "name", "ANTHROPIC_AUTH_TOKEN", "setting",
					 "apiKeyHelper", "from_command", true, "arrives",
					 is_replaced || flag(layer, "whole")));
}

static json_t *console_key(const struct claude_files *host)
{
	return key_in_file("CLAUDE_CONSOLE_KEY", host->state_path, "primaryApiKey");
}

const char *console_placeholder(const struct setup *setup, const struct claude_files *host)
{
	json_auto_t *key = console_key(host);
	json_t *secret;

	FOR_EACH (secret, plan_secrets(setup))
		if (secret_reads(setup, secret, key))
			return text(secret, "placeholder");
	return NULL;
}

static void find_keys(const struct survey *survey, const struct claude_files *host)
{
	add_keys(survey, survey->keys, "ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY");
	add_helper_key(survey);
	add_keys(survey, survey->keys, "CLAUDE_CODE_OAUTH_TOKEN");
	if (json_string_length(member(host->state, "primaryApiKey")) > 0) {
		json_t *key = console_key(host);
		AUTO_FREE char *at =
			expand(survey->setup->service->variables, "{home}/.claude.json");

		bytes_put(key, "arrives",
			  json_boolean(console_placeholder(survey->setup, host) ||
				       shows_file(survey->setup, at, host->state_path)));
		append(survey->keys, key);
	}
}

static json_t *lost_key(const json_t *keys)
{
	json_t *first = json_array_get(keys, 0);

	return flag(first, "arrives") ? NULL : first;
}

/* A place that is overridden today still says whose the keys are. */
static void check_base_urls(const struct survey *survey, bool uses_cloud)
{
	const json_t *strongest = layer_setting(survey->layers, BASE_URL);
	bool is_replaced = text(inside_variable(&survey->setup->sifter.inside, BASE_URL), "value");
	struct endpoint usual = { "https://api.anthropic.com", "",
				  .is_in_use = true,	       .arrives = true,
				  .keys = survey->keys,	       .lost_key = lost_key(survey->keys) };
	json_t *layer;

	FOR_EACH (layer, survey->layers) {
		AUTO_FREE char *setting = setting_of(layer, BASE_URL);
		struct endpoint endpoint = usual;

		endpoint.url = layer_value(layer, BASE_URL);
		endpoint.setting = is_omitted(survey->setup, BASE_URL) ? BASE_URL : setting;
		endpoint.is_in_use = layer == strongest && !uses_cloud &&
				     (member(layer, "file") || !is_replaced);
		endpoint.arrives = variable_arrives(survey, layer, BASE_URL);
		if (endpoint.url)
			check_endpoint(survey->setup, &endpoint);
	}
	if (!layer_value(strongest, BASE_URL) && !uses_cloud && !is_replaced)
		check_endpoint(survey->setup, &usual);
}

static char *cloud_url(const struct survey *survey, const struct cloud *cloud)
{
	json_auto_t *names = words_of(cloud->variables);
	const char *middle = NULL;
	json_t *name;

	if (value_of(survey, cloud->url_variable))
		return format("%s", value_of(survey, cloud->url_variable));
	FOR_EACH (name, names)
		if (!middle)
			middle = value_of(survey, json_string_value(name));
	if (middle && strcmp(middle, "global") == 0)
		return format("https://%s", cloud->after + 1);
	return format("https://%s%s%s", cloud->before, middle ? middle : cloud->usual,
		      cloud->after);
}

/* A cloud's own login signs requests, or is traded for tokens, so no placeholder can stand for it.
 */
static void announce_cloud_login(const struct survey *survey, const struct cloud *cloud)
{
	struct setup *setup = survey->setup;
	AUTO_FREE char *directory = format("%s/%s", variable(setup->service->variables, "home"),
					   cloud->login_directory);

	if (!setup->sifter.has_network || is_on(survey, cloud->skip) ||
	    inside_is_same(&setup->sifter.inside, directory) ||
	    sandbox_has_variable(setup, cloud->login_variable) ||
	    is_omitted(setup, cloud->login_variable))
		return;
	say_or_omit(
		&setup->sifter, cloud->login_variable,
		"%s needs your login to that cloud, which stays out and cannot be masked; give the sandbox "
		"one with few rights (%s, or ~/%s), or add settings.omit = [\"claude:%s\"]",
		cloud->flag, cloud->login_variable, cloud->login_directory, cloud->login_variable);
}

static bool has_any_variable(const struct setup *setup, const char *list)
{
	json_auto_t *names = words_of(list);
	json_t *name;

	FOR_EACH (name, names)
		if (sandbox_has_variable(setup, json_string_value(name)))
			return true;
	return false;
}

static void check_cloud(const struct survey *survey, const struct cloud *cloud)
{
	const json_t *layer = layer_setting(survey->layers, cloud->flag);
	const json_t *url_layer = layer_setting(survey->layers, cloud->url_variable);
	AUTO_FREE char *setting = setting_of(layer, cloud->flag);
	AUTO_FREE char *url = cloud_url(survey, cloud);
	json_auto_t *keys = json_array();
	struct endpoint endpoint = { url,
				     is_omitted(survey->setup, cloud->flag) ? cloud->flag : setting,
				     .is_in_use = true,
				     .arrives = variable_arrives(survey, layer, cloud->flag),
				     .keys = keys };
	bool has_key;

	add_keys(survey, keys, cloud->keys);
	has_key = json_array_size(keys) > 0 || has_any_variable(survey->setup, cloud->keys);
	if (has_key)
		endpoint.lost_key = lost_key(keys);
	else if (is_on(survey, cloud->skip))
		endpoint.lost_key = lost_key(survey->keys);
	json_array_extend(keys, survey->keys);
	if (endpoint.arrives && url_layer &&
	    !variable_arrives(survey, url_layer, cloud->url_variable)) {
		endpoint.setting = cloud->url_variable;
		endpoint.arrives = false;
	}
	check_endpoint(survey->setup, &endpoint);
	if (endpoint.arrives && !has_key)
		announce_cloud_login(survey, cloud);
}

/* These lead to a server that snug cannot see: behind a socket, or in another program's file. */
static void check_hidden_routes(const struct survey *survey)
{
	static const char *const names[] = { "ANTHROPIC_PROFILE", "ANTHROPIC_UNIX_SOCKET" };
	struct setup *setup = survey->setup;

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const json_t *layer = layer_setting(survey->layers, names[i]);

		if (!layer_value(layer, names[i]) || !setup->sifter.has_network ||
		    flag(layer, "whole") || is_dropped(survey, layer, names[i]) ||
		    sandbox_has_variable(setup, names[i]))
			continue;
		refuse_or_omit(
			&setup->sifter, names[i],
			"claude could reach another server than on the host, as %s stays out; grant what it "
			"names and set it with `environ`, or add settings.omit = [\"claude:%s\"] to a profile",
			names[i], names[i]);
	}
}

static void check_headers(const struct survey *survey)
{
	static const char name[] = "ANTHROPIC_CUSTOM_HEADERS";
	const json_t *layer = layer_setting(survey->layers, name);

	if (layer_value(layer, name) && survey->setup->sifter.has_network &&
	    !flag(layer, "whole") && !sandbox_has_variable(survey->setup, name) &&
	    !is_dropped(survey, layer, name))
		say_or_omit(
			&survey->setup->sifter, name,
			"%s stays out, as it may hold a token; give it with environ.set or environ.inherit, "
			"or add settings.omit = [\"claude:%s\"]",
			name, name);
}

/* The agent reads a project's file itself. A sandbox may have written it, so it is only searched.
 */
static void check_project_file(const struct survey *survey, const char *secret,
			       const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *content = host_file_read(NULL, path, MAX_PROJECT_FILE);

	if (content && strstr(content, "\"" BASE_URL "\"") && !is_omitted(survey->setup, name))
		refuse_or_omit(
			&survey->setup->sifter, name,
			"%s sets " BASE_URL
			", so the secret %s could take another server's key to the "
			"vendor; check that file, and then use @claude with a secret for that server, or add "
			"settings.omit = [\"claude:%s\"] if the key is the vendor's",
			path, secret, name);
}

static void check_project(const struct survey *survey)
{
	const struct service *service = survey->setup->service;
	const char *secret = secret_for_vendor(survey->setup, survey->keys);
	json_auto_t *directories = secret ? service_start_directories(service) : NULL;
	json_t *directory;

	if (secret && !service->start)
		die("cannot check claude's settings where the command starts, as that path is not UTF-8; rename it, or start elsewhere");
	FOR_EACH (directory, directories) {
		check_project_file(survey, secret, json_string_value(directory),
				   ".claude/settings.json");
		check_project_file(survey, secret, json_string_value(directory),
				   ".claude/settings.local.json");
	}
}

bool claude_check_endpoints(struct setup *setup, const struct claude_files *host,
			    const json_t *layers)
{
	json_auto_t *keys = json_array();
	struct survey survey = { setup, layers, keys };
	bool uses_cloud = false;

	find_keys(&survey, host);
	for (size_t i = 0; i < ARRAY_LEN(clouds); i++) {
		if (!is_on(&survey, clouds[i].flag))
			continue;
		check_cloud(&survey, &clouds[i]);
		uses_cloud = true;
	}
	check_base_urls(&survey, uses_cloud);
	check_hidden_routes(&survey);
	check_headers(&survey);
	check_project(&survey);
	return uses_cloud;
}
