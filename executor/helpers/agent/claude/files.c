/* Claude Code's files. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/rules.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define API_KEY "ANTHROPIC_API_KEY"
/* Claude Code remembers its question about a key by the key's last characters. */
#define KEY_TAIL 20
/* The gateway takes no secret from a larger file. */
#define MAX_SECRET_FILE ((off_t)1 << 20)

static const char *const harmless_login[] = { "expiresAt", "rateLimitTier", "scopes",
					      "subscriptionType", NULL };

static const char *tail_of(const char *key)
{
	size_t length = strlen(key);

	return key + (length > KEY_TAIL ? length - KEY_TAIL : 0);
}

static bool has_answer(const json_t *state, const char *answer, const char *key)
{
	json_t *tail;

	FOR_EACH (tail, member(member(state, "customApiKeyResponses"), answer))
		if (json_is_string(tail) && strcmp(json_string_value(tail), tail_of(key)) == 0)
			return true;
	return false;
}

/* The key inside gets the answer that the host's has. One that only a profile gives is approved. */
static void repeat_answer(const struct setup *setup, json_t *state, const json_t *host,
			  const json_t *layers)
{
	const json_t *secret = secret_named(setup, API_KEY);
	const json_t *entry = inside_variable(&setup->sifter.inside, API_KEY);
	const char *own = layer_value(layer_setting(layers, API_KEY), API_KEY);
	const char *inside = secret ? text(secret, "placeholder") : text(entry, "value");
	bool is_approved = !own || has_answer(host, "approved", own);

	if (flag(entry, "inherit"))
		inside = getenv(API_KEY);
	if (!inside || !sandbox_has_variable(setup, API_KEY))
		return;
	if (is_approved || has_answer(host, "rejected", own))
		json_object_set_new(state, "customApiKeyResponses",
				    json_pack("{s[s]}", is_approved ? "approved" : "rejected",
					      tail_of(inside)));
}

static void add_console_login(struct setup *setup, json_t *state, const struct claude_files *host)
{
	const char *placeholder = console_placeholder(setup, host);
	struct stat status;

	if (json_string_length(member(host->state, "primaryApiKey")) == 0)
		return;
	settings_note(setup->service, "claude", "primaryApiKey", TREAT_SECRET);
	if (placeholder && stat(host->state_path, &status) == 0 && status.st_size > MAX_SECRET_FILE)
		say(&setup->sifter,
		    "the Console login cannot be masked, as %s is past the limit of 1 MiB; export the "
		    "key as " API_KEY,
		    host->state_path);
	else if (placeholder)
		bytes_put(state, "primaryApiKey", json_string(placeholder));
}

static void give_login(struct setup *setup, const json_t *host)
{
	const char *token = text(host, "accessToken");
	json_t *login;

	if (!token || !*token || setup->hides_login)
		return;
	check_expiry(setup, (time_t)(number(host, "expiresAt") / 1000));
	login = json_pack("{ss}", "accessToken",
			  setup->token_placeholder ? setup->token_placeholder : token);
	copy_keys(login, host, harmless_login);
	give_json(setup, "{home}/.claude/.credentials.json",
		  json_pack("{so}", "claudeAiOauth", login));
}

/* Where a profile shows the host's file, or hides it, nothing of it is announced. */
static void give_settings(struct setup *setup, const struct claude_files *host,
			  const json_t *layers)
{
	AUTO_FREE char *settings_at = format("%s/settings.json", setup->inside_directory);
	AUTO_FREE char *state_at = expand(setup->service->variables, "{home}/.claude.json");
	json_auto_t *nothing = json_object();
	struct claude_files given = *host;
	json_t *state;

	if (is_kept_out(&setup->sifter, host->settings_path, settings_at))
		given.settings = nothing;
	if (is_kept_out(&setup->sifter, host->state_path, state_at))
		given.state = nothing;
	if (supplies_file(setup, settings_at))
		give_json(setup, "{home}/.claude/settings.json",
			  claude_settings(setup, given.settings));
	if (!supplies_file(setup, state_at))
		return;
	state = claude_state(setup, given.state);
	add_console_login(setup, state, &given);
	repeat_answer(setup, state, given.state, layers);
	give_json(setup, "{home}/.claude.json", state);
}

static void give_files(struct setup *setup, const json_t *login)
{
	const char *moved = getenv(setup->agent->variable);
	const char *state_directory =
		moved && *moved ? setup->directory : variable(setup->service->variables, "home");
	AUTO_FREE char *settings_path = format("%s/settings.json", setup->directory);
	AUTO_FREE char *state_path = format("%s/.claude.json", state_directory);
	json_auto_t *settings = read_settings(setup, settings_path);
	json_auto_t *found = read_json(setup, state_directory, ".claude.json");
	json_auto_t *state = found ? json_incref(found) : json_object();
	struct claude_files host = { settings, state, settings_path, state_path };
	json_auto_t *layers = claude_layers(setup, &host);
	AUTO_FREE char *own = NULL;

	claude_give_variables(setup, claude_check_endpoints(setup, &host, layers));
	give_settings(setup, &host, layers);
	give_login(setup, member(login, "claudeAiOauth"));
	own = claude_instructions(setup);
	give_instructions(setup, "{home}/.claude/CLAUDE.md", own);
}

const struct agent claude_agent = {
	.name = "claude",
	.variable = "CLAUDE_CONFIG_DIR",
	.usual = "{home}/.claude",
	.login = ".credentials.json",
	.extensions =
		"/etc/claude-code agents commands keybindings.json output-styles plugins rules "
		"skills themes workflows",
	.vendor_hosts = "*.anthropic.com claude.ai *.claude.ai *.claude.com",
	.key_headers = "[\"Authorization\", \"x-api-key\", \"api-key\"]",
	.give_files = give_files,
};
