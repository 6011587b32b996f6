/* Codex. */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/buffer.h"
#include "grammar/toml.h"

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define ACCOUNT_CLAIM "https://api.openai.com/auth"
#define DELETE 0x7f

/* None of these runs a program, names a server, or is a place for a credential. */
static const char *const harmless_settings[] = {
	"approval_policy",
	"file_opener",
	"hide_agent_reasoning",
	"model",
	"model_auto_compact_token_limit",
	"model_context_window",
	"model_reasoning_effort",
	"model_reasoning_summary",
	"model_verbosity",
	"personality",
	"project_doc_max_bytes",
	"review_model",
	"service_tier",
	"show_raw_agent_reasoning",
	"web_search",
};
static const char *const harmless_claims[] = { "chatgpt_account_id", "chatgpt_plan_type",
					       "chatgpt_user_id", NULL };

static void add_string(struct buffer *toml, const char *text)
{
	buffer_add_text(toml, "\"");
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if (*c < ' ' || *c == DELETE || *c == '"' || *c == '\\')
			buffer_format(toml, "\\u%04x", *c);
		else
			buffer_add(toml, c, 1);
	buffer_add_text(toml, "\"");
}

static void add_setting(struct buffer *toml, const struct toml_node *node)
{
	if (node->type == TOML_STRING) {
		buffer_format(toml, "%s = ", node->key);
		add_string(toml, node->string);
		buffer_add_text(toml, "\n");
	} else if (node->type == TOML_INTEGER) {
		buffer_format(toml, "%s = %" PRId64 "\n", node->key, node->integer);
	} else if (node->type == TOML_BOOL) {
		buffer_format(toml, "%s = %s\n", node->key, node->boolean ? "true" : "false");
	}
}

static bool is_kept(const struct toml_node *node, bool nesting)
{
	struct reader key = { (const uint8_t *)node->key, node->key_length };

	for (size_t i = 0; i < ARRAY_LEN(harmless_settings); i++)
		if (reader_is(key, harmless_settings[i]))
			return true;
	return nesting && reader_is(key, "sandbox_mode");
}

char *codex_settings(const char *text, const char *target, bool nesting)
{
	AUTO_BUFFER struct buffer toml = { 0 };
	struct arena arena = { 0 };
	struct toml_error error;
	const struct toml_node *host =
		toml_parse(&arena, "config.toml", text, strlen(text), &error);
	bool parsed = host;

	for (const struct toml_node *node = host ? host->first : NULL; node; node = node->next)
		if (is_kept(node, nesting))
			add_setting(&toml, node);
	arena_free(&arena);
	/* Its own sandbox is made of user namespaces: without them, every command would fail. */
	if (!nesting)
		buffer_add_text(&toml, "sandbox_mode = \"danger-full-access\"\n");
	buffer_add_text(&toml, "check_for_update_on_startup = false\n"
			       "cli_auth_credentials_store = \"file\"\n");
	/* Its shared server would copy all of Codex, 400 MB, into memory at each launch. */
	buffer_add_text(&toml, "\n[features]\ndaemon_auto_start = false\n\n[projects.");
	add_string(&toml, target);
	buffer_add_text(&toml, "]\ntrust_level = \"trusted\"\n");
	return parsed && !toml.overflowed ? format("%s", buffer_text(&toml)) : NULL;
}

json_t *token_claims(const char *token)
{
	const char *dot = token ? strchr(token, '.') : NULL;
	size_t size = dot ? strcspn(dot + 1, ".=") : 0, length = 0;
	AUTO_FREE unsigned char *claims = allocate(size + 1, 1);

	if (!dot || sodium_base642bin(claims, size, dot + 1, size, NULL, &length, NULL, BASE64) < 0)
		return NULL;
	return json_loadb((const char *)claims, length, 0, NULL);
}

/* Codex reads the plan's name from this token. The real one can be traded for an API key. */
static char *unsigned_identity(const char *real)
{
	json_t *claims = token_claims(real), *account = json_object();
	json_t *kept = json_pack("{so}", ACCOUNT_CLAIM, account);
	AUTO_FREE char *text = NULL;
	AUTO_FREE char *encoded = NULL;
	size_t size;

	copy_keys(account, json_object_get(claims, ACCOUNT_CLAIM), harmless_claims);
	text = json_dumps(kept, JSON_COMPACT);
	if (!text)
		die("out of memory");
	size = sodium_base64_encoded_len(strlen(text), BASE64);
	encoded = allocate(size, 1);
	sodium_bin2base64(encoded, size, (const unsigned char *)text, strlen(text), BASE64);
	json_decref(kept);
	json_decref(claims);
	/* The header is {"alg":"none"}. */
	return format("eyJhbGciOiJub25lIn0.%s.unsigned", encoded);
}

static json_t *subscription_login(struct setup *setup, const json_t *host, const char *token)
{
	AUTO_FREE char *identity =
		unsigned_identity(json_string_value(json_object_get(host, "id_token")));
	json_t *claims = token_claims(token);
	char now[sizeof("2000-01-01T00:00:00Z")];

	check_expiry(setup, (time_t)json_integer_value(json_object_get(claims, "exp")));
	json_decref(claims);
	/* With an old date, Codex would first try the refresh token that it does not have. */
	strftime(now, sizeof(now), "%FT%TZ", gmtime(&(time_t){ time(NULL) }));
	return json_pack(
		"{ss s{ss ss ss ss*} ss}", "auth_mode", "chatgpt", "tokens", "id_token", identity,
		"access_token", setup->token_placeholder ? setup->token_placeholder : token,
		"refresh_token", "", "account_id",
		json_string_value(json_object_get(host, "account_id")), "last_refresh", now);
}

static void give_login(struct setup *setup, const json_t *host)
{
	static const char at[] = "{home}/.codex/auth.json";
	const json_t *tokens = json_object_get(host, "tokens");
	const char *token = json_string_value(json_object_get(tokens, "access_token"));
	bool has_key = json_string_length(json_object_get(host, "OPENAI_API_KEY")) > 0;

	if (token && *token)
		give_json(setup, at, subscription_login(setup, tokens, token));
	else if (has_key && setup->key_placeholder)
		give_json(setup, at,
			  json_pack("{ss ss}", "auth_mode", "apikey", "OPENAI_API_KEY",
				    setup->key_placeholder));
	else if (has_key)
		warning("codex starts without its API key, which would not expire; add @codex-net, "
			"which masks it");
}

static void give_settings(struct setup *setup)
{
	const char *target = variable(setup->service->variables, "target");
	AUTO_FREE char *host = read_text(setup, setup->directory, "config.toml");
	AUTO_FREE char *settings = codex_settings(host ? host : "", target, setup->nesting);

	if (!settings) {
		warning("codex starts without %s/config.toml: it is not TOML; correct it",
			setup->directory);
		settings = codex_settings("", target, setup->nesting);
	}
	service_give_file(setup->service, "{home}/.codex/config.toml", settings);
}

void codex_give_files(struct setup *setup, const json_t *login)
{
	AUTO_FREE char *own = read_text(setup, setup->directory, "AGENTS.md");
	AUTO_FREE char *sandbox = instructions(setup);
	AUTO_FREE char *both = format("%s%s%s", own ? own : "", own ? "\n" : "", sandbox);

	give_settings(setup);
	give_login(setup, login);
	service_give_file(setup->service, "{home}/.codex/AGENTS.md", both);
}
