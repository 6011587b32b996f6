/* Claude Code. */
#include <stdlib.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/plan/variables.h"

/* None of these runs a program, names a server, or is a place for a credential. */
static const char *const harmless_settings[] = {
	"alwaysThinkingEnabled",
	"attribution",
	"cleanupPeriodDays",
	"editorMode",
	"effortLevel",
	"enabledPlugins",
	"includeCoAuthoredBy",
	"language",
	"model",
	"outputStyle",
	"prefersReducedMotion",
	"respectGitignore",
	"showTurnDuration",
	"spinnerTipsEnabled",
	"theme",
	"verbose",
	NULL,
};
/* Not "allow", where whole command lines collect, with whatever secrets they had. */
static const char *const harmless_permissions[] = { "ask", "deny", NULL };
static const char *const harmless_state[] = { "editorMode", "theme", NULL };
static const char *const harmless_login[] = { "expiresAt", "rateLimitTier", "scopes",
					      "subscriptionType", NULL };

json_t *claude_settings(const json_t *host)
{
	json_t *settings = json_object(), *permissions = json_object(), *deny;

	copy_keys(settings, host, harmless_settings);
	copy_keys(permissions, json_object_get(host, "permissions"), harmless_permissions);
	if (!json_is_array(json_object_get(permissions, "deny")))
		json_object_set_new(permissions, "deny", json_array());
	deny = json_object_get(permissions, "deny");
	/* The account's other sessions run outside the sandbox. */
	json_array_append_new(deny, json_string("SendMessage"));
	json_array_append_new(deny, json_string("ListAgents"));
	json_object_update_new(settings,
			       json_pack("{so ss sb sb}", "permissions", permissions,
					 "crossSessionInbound", "refuse", "disableRemoteControl",
					 true, "remoteControlAtStartup", false));
	return settings;
}

static void give_state(struct setup *setup)
{
	const char *moved = getenv(setup->agent->variable);
	const char *home = variable(setup->service->variables, "home");
	json_t *host = read_json(setup, moved && *moved ? setup->directory : home, ".claude.json");
	json_t *state = json_pack("{sb s{s{sb}}}", "hasCompletedOnboarding", true, "projects",
				  variable(setup->service->variables, "target"),
				  "hasTrustDialogAccepted", true);

	copy_keys(state, host, harmless_state);
	give_json(setup, "{home}/.claude.json", state);
	json_decref(host);
}

static void give_login(struct setup *setup, const json_t *host)
{
	const char *token = json_string_value(json_object_get(host, "accessToken"));
	json_t *login;

	if (!token || !*token)
		return;
	check_expiry(setup,
		     (time_t)(json_integer_value(json_object_get(host, "expiresAt")) / 1000));
	login = json_pack("{ss}", "accessToken",
			  setup->token_placeholder ? setup->token_placeholder : token);
	copy_keys(login, host, harmless_login);
	give_json(setup, "{home}/.claude/.credentials.json",
		  json_pack("{so}", "claudeAiOauth", login));
}

void claude_give_files(struct setup *setup, const json_t *login)
{
	json_t *settings = read_json(setup, setup->directory, "settings.json");
	AUTO_FREE char *own = read_text(setup, setup->directory, "CLAUDE.md");
	AUTO_FREE char *sandbox = instructions(setup);
	AUTO_FREE char *both = format("%s%s%s", own ? own : "", own ? "\n" : "", sandbox);

	give_json(setup, "{home}/.claude/settings.json", claude_settings(settings));
	json_decref(settings);
	give_state(setup);
	give_login(setup, json_object_get(login, "claudeAiOauth"));
	service_give_file(setup->service, "{home}/.claude/CLAUDE.md", both);
}
