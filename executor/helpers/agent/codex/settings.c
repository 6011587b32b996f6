/* Which of Codex's settings and variables the sandbox gets. */
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/codex/codex.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define FILES "experimental_compact_prompt_file model_catalog_json model_instructions_file"

static const struct table settings_table = {
	.wholes =
		"features.remote_control hooks mcp_servers model_providers.*.auth "
		"model_providers.*.aws.auth_refresh model_providers.*.aws.credential_export "
		"model_providers.*.gateway_oauth notify permissions.*.credentials permissions.*.mitm "
		"tui.default_hosts tui.status_line_provider",
	.places = FILES
	" *.proxy_url *.socks_url agents.*.config_file chatgpt_base_url experimental_realtime_*_base_url "
	"hooks.*.command marketplaces.*.source mcp_servers.*.args mcp_servers.*.command "
	"mcp_servers.*.cwd mcp_servers.*.url model_providers.*.auth.args "
	"model_providers.*.auth.command model_providers.*.aws.auth_refresh.* "
	"model_providers.*.aws.credential_export.* model_providers.*.base_url "
	"model_providers.*.model_catalog_url notify openai_base_url",
	.secret =
		"*.bearer_token *.client_secret *.experimental_bearer_token mcp_servers.*.http_headers.* "
		"otel.*.headers.*",
	/* clang-format off */
	.carried =
		/* The provider. These name variables, and hold no value. */
		"*.bearer_token_env_var *.env_http_headers.* model_providers.*.env_key "
		"mcp_servers.*.env_vars model_provider model_providers.*_ms "
		"model_providers.*_retries model_providers.*.aws.profile "
		"model_providers.*.aws.region model_providers.*.capabilities.* "
		"model_providers.*.location model_providers.*.name model_providers.*.project_id "
		"model_providers.*.query_params.api-version "
		"model_providers.*.requires_openai_auth model_providers.*.supports_* "
		"model_providers.*.wire_api oss_provider profile "
		/* These restrict. */
		"allow_login_shell analytics.* approval_policy* approvals_reviewer apps.* "
		"auto_review.* browser_use.* computer_use.* default_permissions features.* "
		"feedback.* forced_chatgpt_workspace_id forced_login_method history.* "
		"mcp_servers.*.disabled_tools mcp_servers.*.enabled mcp_servers.*.enabled_tools "
		"permissions.* sandbox_mode sandbox_workspace_write.* "
		"shell_environment_policy.exclude shell_environment_policy.filters.* "
		"shell_environment_policy.ignore_default_excludes "
		"shell_environment_policy.include_only shell_environment_policy.inherit skills.* "
		"tool_suggest.* tools.* web_search "
		/* The model, and how it works. */
		"agents.* background_terminal_max_timeout compact_prompt developer_instructions "
		"experimental_use_unified_exec_tool ghost_snapshot.* goals.* hooks.*.matcher "
		"include_* instructions marketplaces.* memories.* model model_auto_compact_* "
		"model_context_window model_post_turn_* model_reasoning_* model_supports_* "
		"model_verbosity personality plan_mode_reasoning_effort plugins.* project_doc_* "
		"project_root_markers review_model service_tier tool_output_token_limit "
		/* The look. */
		"disable_paste_burst file_opener hide_agent_reasoning notice.* "
		"show_raw_agent_reasoning suppress_unstable_features_warning tui.*",
	/* clang-format on */
	.by_name = "mcp_servers.*.env.*",
	.network = "experimental_thread_store* model_providers.*.credential_file "
		   "model_providers.*.http_headers.* model_providers.*.query_params.* otel.* "
		   "responses_api_metadata.*",
	.announced = "js_repl_* shell_environment_policy.*",
	.has_prose = true,
};

/* Which hooks the user has trusted or switched off, a project's and a plugin's too. */
static const struct table hook_states_table = {
	.carried = "hooks.state.*.enabled hooks.state.*.trusted_*",
};

static const struct table variables_table = {
	.places = "CODEX_OSS_BASE_URL OPENAI_BASE_URL",
	.carried = "CODEX_OSS_PORT CODEX_TUI_DISABLE_* OPENAI_ORGANIZATION OPENAI_PROJECT",
	.trust = "CODEX_CA_CERTIFICATE",
	.network = "CODEX_*_URL CODEX_*_URL_OVERRIDE OPENAI_FEDERATION_RULE_ID",
};

void codex_give_variables(struct setup *setup)
{
	sift_variables(&setup->sifter, &variables_table, "CODEX_ OPENAI_");
}

void codex_drop_sandbox(struct setup *setup, json_t *settings)
{
	const char *mode = text(settings, "sandbox_mode");
	const char *permissions = text(settings, "default_permissions");

	if (setup->nesting)
		return;
	drop_for_nesting(setup, settings, "sandbox_mode",
			 mode && !strstr(mode, "danger-full-access"));
	drop_for_nesting(setup, settings, "default_permissions",
			 permissions && !strstr(permissions, "danger-full-access"));
	drop_for_nesting(setup, settings, "permissions", false);
}

/* A relative path starts in Codex's directory, and the sandbox's has none of the host's files. */
static void make_paths_absolute(const struct setup *setup, json_t *settings, const char *keys)
{
	const char *key;
	json_t *value;

	json_object_foreach (settings, key, value) {
		const char *path = json_string_value(value);
		AUTO_FREE char *absolute = path ? format("%s/%s", setup->directory, path) : NULL;

		if (path && !strchr("/~", path[0]) && name_is_among(plain_name(key), keys))
			json_string_set(value, absolute);
	}
}

static json_t *sift_hook_states(struct setup *setup, json_t *settings)
{
	json_t *hooks = member(settings, "hooks");
	json_auto_t *states = json_pack("{s{sO*}}", "hooks", "state", member(hooks, "state"));

	json_object_del(hooks, "state");
	return sift_settings(&setup->sifter, &hook_states_table, states);
}

json_t *codex_sift(struct setup *setup, json_t *host)
{
	json_auto_t *settings = json_deep_copy(host);
	json_auto_t *states = sift_hook_states(setup, settings);
	const char *name;
	json_t *kept, *role;

	json_object_del(settings, "profiles");
	json_object_del(settings, "projects");
	codex_drop_sandbox(setup, settings);
	make_paths_absolute(setup, settings, FILES);
	json_object_foreach (member(settings, "agents"), name, role)
		make_paths_absolute(setup, role, "config_file");
	kept = sift_settings(&setup->sifter, &settings_table, settings);
	json_object_update_recursive(kept, states);
	return kept;
}

/* Codex keeps its trust in a project under that directory, or the root of its repository. */
static bool is_distrusted(const json_t *projects, const char *target)
{
	AUTO_FREE char *directory = format("%s", target);

	for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0') {
		AUTO_FREE char *git = format("%s/.git", directory);
		bool counts = strcmp(directory, target) == 0 || access(git, F_OK) == 0;

		if (counts && member(projects, directory))
			return text_is(member(projects, directory), "trust_level", "untrusted");
	}
	return false;
}

static bool starts_distrusted(const struct setup *setup, const json_t *projects)
{
	json_auto_t *directories = service_start_directories(setup->service);
	json_t *directory;

	FOR_EACH (directory, directories)
		if (is_distrusted(projects, json_string_value(directory)))
			return true;
	return false;
}

static void add_profile(struct setup *setup, json_t *settings, const char *name, json_t *profile)
{
	AUTO_FREE char *setting = format("profiles.%s", name);

	if (json_is_object(profile) && !is_omitted(setup, setting))
		bytes_put(object_at(settings, "profiles"), name, codex_sift(setup, profile));
}

json_t *codex_settings(struct setup *setup, json_t *host)
{
	const char *target = variable(setup->service->variables, "target");
	bool distrusted = starts_distrusted(setup, member(host, "projects"));
	json_t *settings = codex_sift(setup, host), *profile;
	const char *name;

	/* Codex before 0.134 keeps its profiles in this file. */
	json_object_foreach (member(host, "profiles"), name, profile)
		add_profile(setup, settings, name, profile);
	/* Its own sandbox is made of user namespaces: without them, every command would fail. */
	if (!setup->nesting)
		bytes_put(settings, "sandbox_mode", json_string("danger-full-access"));
	bytes_put(settings, "check_for_update_on_startup", json_false());
	bytes_put(settings, "cli_auth_credentials_store", json_string("file"));
	/* Its shared server would copy all of Codex, 400 MB, into memory at each launch. */
	bytes_put(object_at(settings, "features"), "daemon_auto_start", json_false());
	bytes_put(object_at(settings, "projects"), target,
		  json_pack("{ss}", "trust_level", distrusted ? "untrusted" : "trusted"));
	return settings;
}
