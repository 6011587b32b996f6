/* Which of Claude Code's settings and variables the sandbox gets. */
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define HELPERS                                                                                    \
	"apiKeyHelper awsAuthRefresh awsCredentialExport customHeadersHelper gcpAuthRefresh "      \
	"otelHeadersHelper processWrapper proxyAuthHelper "

/* settings.json, and the parts of .claude.json that are settings. */
static const struct table settings_table = {
	.wholes = HELPERS "fileSuggestion hooks mcpServers pluginConfigs statusLine "
			  "subagentStatusLine",
	.places = HELPERS "forceLoginGatewayUrl hooks.*.command hooks.*.url mcpServers.*.args "
			  "mcpServers.*.command mcpServers.*.type mcpServers.*.url "
			  "permissions.additionalDirectories",
	.secret = "*.headers.* primaryApiKey",
	/* clang-format off */
	.carried =
		/* These restrict. */
		"allowedHttpHookUrls allowedMcpServers* availableModels* autoMode.* "
		"claudeMdExcludes deniedMcpServers* deniedModels disable* enforceAvailableModels "
		"forceLoginMethod forceLoginOrgUUID httpHookAllowedEnvVars isolatePeerMachines "
		"lockedEffortLevel maxEffortLevel minimumVersion permissions.ask "
		"permissions.block* permissions.deny* permissions.disable* "
		"permissions.workingDirectories* sandbox.* skillOverrides.* syncClaudeAi* "
		/* The model, and how it works. */
		"advisorModel agent alwaysThinkingEnabled askUserQuestionTimeout attribution "
		"attribution.* attributionProject autoCompact* autoContinueAtUsageLimit "
		"autoDreamEnabled autoMemoryEnabled bashEditDiffEnabled bashOutputMaxChars "
		"cleanupPeriodDays defaultShell effortLevel enableAllProjectMcpServers "
		"enableArtifact enabledMcpjsonServers enabledPlugins.* enableWorkflows "
		"fallbackModel fastMode* fileCheckpointingEnabled hooks.*.matcher hooks.*.prompt "
		"idleCompaction includeCoAuthoredBy includeGitInstructions language model "
		"modelOverrides.* modelPicker.* modelPricing.* modelSettings.* outputStyle "
		"permissions.defaultMode plansDirectory precomputeCompactionEnabled "
		"*promptCacheTtl respectGitignore respondToBashCommands skillListing* "
		"skip*PermissionPrompt skipWebFetchPreflight switchModelsOnFlag teammateMode "
		"todoFeatureEnabled ultracode useAutoModeDuringPlan workflow* worktree.* "
		/* The look. */
		"autoScrollEnabled companyAnnouncements defaultView editorMode "
		"emojiCompletionEnabled feedbackSurveyRate footerLinksRegexes.* maxProseWidth "
		"preferredNotifChannel prefersReducedMotion promptSuggestionEnabled prUrlTemplate "
		"show* spinner* syntaxHighlightingDisabled terminal* theme timeFormat timeZone "
		"tui verbose viewMode vimInsertModeRemaps.* wheelScrollAccelerationEnabled",
	/* clang-format on */
	.by_name = "mcpServers.*.env.*",
	/* Whole command lines collect in permissions.allow, with whatever secrets they had. */
	.announced = "allowedTools autoMemoryDirectory permissions.allow "
		     "permissions.webFetchAllowRulesSkipAsk",
	.has_prose = true,
};

/* The environment, and `env` in a file. */
static const struct table variables_table = {
	.places = "ANTHROPIC_*BASE_URL AWS_ENDPOINT_URL*",
	.secret = "*_KEY *_SECRET *_TOKEN ANTHROPIC_CUSTOM_HEADERS",
	/* clang-format off */
	.carried =
		/* The provider. */
		"ANTHROPIC_*_PROJECT ANTHROPIC_*_WORKSPACE_ID ANTHROPIC_BEDROCK_REGION_PREFIX "
		"ANTHROPIC_BEDROCK_SERVICE_TIER ANTHROPIC_FOUNDRY_RESOURCE "
		"ANTHROPIC_GOOGLE_CLOUD_LOCATION ANTHROPIC_VERTEX_PROJECT_ID AWS_DEFAULT_REGION "
		"AWS_PROFILE AWS_REGION AWS_USE_FIPS_ENDPOINT CLAUDE_CODE_SKIP_* "
		"CLAUDE_CODE_USE_* CLOUD_ML_REGION VERTEX_REGION_* "
		/* The model, and how it works. */
		"ANTHROPIC_*MODEL* ANTHROPIC_BETAS API_TIMEOUT_MS BASH_*_MS "
		"BASH_MAX_OUTPUT_LENGTH CLAUDE_*_TIMEOUT_MS CLAUDE_*_TTL_MS "
		"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR "
		"CLAUDE_CODE_ATTRIBUTION_HEADER CLAUDE_CODE_AUTO_COMPACT_WINDOW "
		"CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS "
		"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS CLAUDE_CODE_MAX_* CLAUDE_CODE_NO_FLICKER "
		"CLAUDE_CODE_SUBAGENT_MODEL ENABLE_TOOL_SEARCH MAX_MCP_OUTPUT_TOKENS "
		"MAX_THINKING_TOKENS MCP_*TIMEOUT "
		/* These restrict. */
		"CLAUDE_CODE_DISABLE_* DISABLE_*_COMMAND DISABLE_AUTO_COMPACT DISABLE_AUTOUPDATER "
		"DISABLE_COMPACT DISABLE_COST_WARNINGS DISABLE_ERROR_REPORTING "
		"DISABLE_INTERLEAVED_THINKING DISABLE_NON_ESSENTIAL_MODEL_CALLS "
		"DISABLE_PROMPT_CACHING* DISABLE_TELEMETRY DISABLE_UPDATES DO_NOT_TRACK "
		"ENABLE_CLAUDEAI_MCP_SERVERS",
	/* clang-format on */
	.trust = "NODE_EXTRA_CA_CERTS",
	.network = "*_PROXY ANTHROPIC_FEDERATION_RULE_ID ANTHROPIC_PROFILE ANTHROPIC_UNIX_SOCKET "
		   "CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_ENABLE_TELEMETRY OTEL_*",
	.announced = "CLAUDE_CODE_EXTRA_BODY CLAUDE_CODE_SHELL CLAUDE_CODE_SHELL_PREFIX "
		     "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB CLAUDE_ENV_FILE env.*",
	.sections = "env",
};

/* The rest of .claude.json is what Claude Code remembers, and not what the user chose. */
static const char *const state_keys[] = {
	"autoCompactEnabled",	 "editorMode", "env",	  "mcpServers",
	"preferredNotifChannel", "theme",      "verbose", NULL
};
static const char *const project_keys[] = {
	"allowedTools",		 "disabledMcpServers", "disabledMcpjsonServers",
	"enabledMcpjsonServers", "mcpServers",	       NULL
};

void claude_give_variables(struct setup *setup, bool uses_cloud)
{
	sift_variables(
		&setup->sifter, &variables_table,
		"ANTHROPIC_ CLAUDE_ API_TIMEOUT_MS BASH_DEFAULT_ BASH_MAX_ DISABLE_ DO_NOT_TRACK "
		"ENABLE_CLAUDEAI_MCP_SERVERS ENABLE_TOOL_SEARCH MAX_MCP_OUTPUT_TOKENS "
		"MAX_THINKING_TOKENS MCP_");
	if (uses_cloud)
		sift_variables(
			&setup->sifter, &variables_table,
			"AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_PROFILE AWS_REGION AWS_USE_FIPS_ENDPOINT "
			"CLOUD_ML_REGION VERTEX_REGION_");
}

/* Takes over `host`. */
static json_t *sift(struct setup *setup, json_t *host)
{
	json_auto_t *variables = json_pack("{sO*}", "env", member(host, "env"));
	json_t *kept;

	json_object_del(host, "env");
	kept = sift_settings(&setup->sifter, &settings_table, host);
	json_object_update_new(kept, sift_settings(&setup->sifter, &variables_table, variables));
	json_decref(host);
	return kept;
}

/* The account's other sessions run outside the sandbox. */
static void close_other_sessions(json_t *settings)
{
	json_t *permissions = object_at(settings, "permissions");

	if (!json_is_array(member(permissions, "deny")))
		bytes_put(permissions, "deny", json_array());
	append(member(permissions, "deny"), json_string("SendMessage"));
	append(member(permissions, "deny"), json_string("ListAgents"));
	json_object_update_new(settings, json_pack("{ss sb sb}", "crossSessionInbound", "refuse",
						   "disableRemoteControl", true,
						   "remoteControlAtStartup", false));
}

json_t *claude_settings(struct setup *setup, json_t *host)
{
	json_t *settings = json_copy(host);

	if (!setup->nesting)
		drop_for_nesting(setup, settings, "sandbox",
				 flag(member(host, "sandbox"), "enabled"));
	settings = sift(setup, settings);
	close_other_sessions(settings);
	return settings;
}

static json_t *pick(const json_t *from, const char *const keys[])
{
	json_t *picked = json_object();

	for (; *keys; keys++)
		if (member(from, *keys))
			bytes_put(picked, *keys, json_incref(member(from, *keys)));
	return picked;
}

/* Claude Code keeps a project's settings under the root of its repository. */
static const json_t *project_of(const json_t *projects, const char *target)
{
	AUTO_FREE char *directory = format("%s", target);

	for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0') {
		AUTO_FREE char *git = format("%s/.git", directory);

		if (access(git, F_OK) == 0 && member(projects, directory))
			return member(projects, directory);
	}
	return member(projects, target);
}

static void add_project(struct setup *setup, json_t *state, const char *directory,
			const json_t *host)
{
	json_t *project = sift(setup, pick(host, project_keys));

	bytes_put(project, "hasTrustDialogAccepted", json_true());
	bytes_put(object_at(state, "projects"), directory, project);
}

json_t *claude_state(struct setup *setup, json_t *host)
{
	const char *target = variable(setup->service->variables, "target");
	const json_t *projects = member(host, "projects");
	json_auto_t *directories = service_start_directories(setup->service);
	json_t *state = sift(setup, pick(host, state_keys)), *each;

	FOR_EACH (each, directories) {
		const char *directory = json_string_value(each);

		if (strcmp(directory, target) == 0)
			add_project(setup, state, target, project_of(projects, target));
		else if (member(projects, directory))
			add_project(setup, state, directory, member(projects, directory));
	}
	bytes_put(state, "hasCompletedOnboarding", json_true());
	return state;
}
