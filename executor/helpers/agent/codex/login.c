/* Codex's login: the access token, or a placeholder for the API key. */
#include <sodium.h>
#include <string.h>

#include "executor/helpers/agent/codex/codex.h"
#include "executor/lib/util/json.h"

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define ACCOUNT_CLAIM "https://api.openai.com/auth"

static const char *const harmless_claims[] = { "chatgpt_account_id", "chatgpt_plan_type",
					       "chatgpt_user_id", NULL };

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

bool codex_logs_in_by_key(const json_t *login)
{
	return json_string_length(member(login, "OPENAI_API_KEY")) > 0 &&
	       (!text(login, "auth_mode") || text_is(login, "auth_mode", "apikey"));
}

void codex_give_login(struct setup *setup, const json_t *host)
{
	static const char at[] = "{home}/.codex/auth.json";
	const json_t *tokens = member(host, "tokens");
	const char *token = text(tokens, "access_token");
	bool by_key = codex_logs_in_by_key(host);

	if (by_key && setup->key_placeholder)
		give_json(setup, at,
			  json_pack("{ss ss}", "auth_mode", "apikey", "OPENAI_API_KEY",
				    setup->key_placeholder));
	else if (!by_key && token && *token)
		give_json(setup, at, subscription_login(setup, tokens, token));
}
