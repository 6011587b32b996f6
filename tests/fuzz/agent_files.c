/* Whatever the host's settings are, those made from them are well-formed and have no hook. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/helpers/agent/codex/codex.h"
#include "executor/lib/host/imports.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"
#include "tests/fuzz/fuzz.h"

static void try_claude(struct setup *setup, const char *text)
{
	json_auto_t *host = json_loads(text, JSON_ALLOW_NUL, NULL);
	json_auto_t *settings = json_is_object(host) ? claude_settings(setup, host) : NULL;
	json_auto_t *state = json_is_object(host) ? claude_state(setup, host) : NULL;

	if (settings && (member(settings, "hooks") || !flag(settings, "disableRemoteControl") ||
			 member(state, "mcpServers") || member(state, "primaryApiKey")))
		abort();
}

static void try_codex(struct setup *setup, const char *text)
{
	json_auto_t *host = toml_to_json(text);
	json_auto_t *settings = host ? codex_settings(setup, host) : NULL;
	json_auto_t *again = NULL;
	AUTO_BUFFER struct buffer toml = { 0 };

	if (!settings)
		return;
	toml_from_json(&toml, settings);
	again = toml_to_json(buffer_text(&toml));
	if (!again || member(again, "mcp_servers") || member(again, "notify"))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = strndup(size ? (const char *)data : "", size);
	json_auto_t *plan = json_pack("{s{ss}}", "network", "mode", "none");
	json_auto_t *variables = json_pack("{ss ss}", "home", "/none", "target", "/a \"b\"\\");
	json_auto_t *reply = json_object();
	char directory[] = "/none";
	struct service service = { .plan = plan, .variables = variables, .reply = reply };
	struct setup setup = { &service, sifter_open(&service), &codex_agent, directory,
			       .nesting = size % 2 == 1 };

	setup.sifter.tool = "agent";
	try_claude(&setup, text);
	try_codex(&setup, text);
	json_decref(token_claims(text));
	json_decref(imports_in_prose(text));
	inside_close(&setup.sifter.inside);
	json_decref(setup.sifter.left_out);
	json_decref(setup.sifter.said);
	return 0;
}
