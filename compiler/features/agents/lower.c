/* agents: each one's program, and a private directory that a helper fills at launch. */
#include <string.h>

#include "compiler/features/agents/agents.h"
#include "compiler/features/settings/settings.h"
#include "compiler/lower/tools.h"
#include "executor/lib/net/hosts.h"
#include "executor/lib/settings/rules.h"

/* executor/helpers/agent/ says what goes into each file and variable. */
static const struct agent agents[] = {
	{ .name = "claude",
	  .package = "@anthropic-ai/claude-code",
	  .directory = "{home}/.claude",
	  .variable = "CLAUDE_CONFIG_DIR",
	  .files = { "{home}/.claude.json", "{home}/.claude/.credentials.json",
		     "{home}/.claude/CLAUDE.md", "{home}/.claude/settings.json" },
	  .variables = { "ANTHROPIC_*", "API_TIMEOUT_MS", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL*",
			 "AWS_PROFILE", "AWS_REGION", "AWS_USE_FIPS_ENDPOINT", "BASH_DEFAULT_*",
			 "BASH_MAX_*", "CLAUDE_*", "CLOUD_ML_REGION", "DISABLE_*", "DO_NOT_TRACK",
			 "ENABLE_CLAUDEAI_MCP_SERVERS", "ENABLE_TOOL_SEARCH",
			 "MAX_MCP_OUTPUT_TOKENS", "MAX_THINKING_TOKENS", "MCP_*",
			 "VERTEX_REGION_*" },
	  .linked = { "{home}/.claude/agents", "{home}/.claude/commands",
		      "{home}/.claude/output-styles", "{home}/.claude/rules",
		      "{home}/.claude/skills", "{home}/.claude/hooks" },
	  .login = "{home}/.claude/.credentials.json",
	  .token = "claudeAiOauth.accessToken",
	  .hook_scripts = "{home}/.claude/hooks" },
	{ .name = "codex",
	  .package = "@openai/codex",
	  .directory = "{home}/.codex",
	  .variable = "CODEX_HOME",
	  .files = { "{home}/.codex/AGENTS.md", "{home}/.codex/auth.json",
		     "{home}/.codex/config.toml" },
	  .variables = { "CODEX_*", "OPENAI_*" },
	  .linked = { "{home}/.agents/skills", "{home}/.codex/prompts", "{home}/.codex/rules",
		      "{home}/.codex/skills", "{home}/.codex/hooks" },
	  .login = "{home}/.codex/auth.json",
	  .token = "tokens.access_token",
	  .key = "OPENAI_API_KEY",
	  .hook_scripts = "{home}/.codex/hooks",
	  .hook_file = "{home}/.codex/hooks.json",
	  .has_profile_files = true },
};

const struct agent *agent_named(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_LEN(agents); i++)
		if (strcmp(agents[i].name, name) == 0)
			return &agents[i];
	return NULL;
}

/* If a secret is that part of a login file, the agent gets its placeholder as config's `member`. */
static void mask(struct compiler *c, json_t *config, const char *part, const char *member)
{
	FOR_SETTINGS (secret, c, "secrets") {
		const char *its_part =
			json_string_value(json_object_get(secret->value, "json_key"));
		json_t *chosen = json_object_get(secret->value, "placeholder");
		json_t *file = json_object_get(secret->value, "from_file");
		AUTO_FREE char *usual = secret_placeholder(secret->name);

		if (!part || !file || !its_part || strcmp(its_part, part) != 0)
			continue;
		json_object_set(config, "login_file", file);
		json_object_set(config, member, chosen ? chosen : json_string(usual));
	}
}

static void add_hooks(struct compiler *c, const struct agent *agent, const struct setting *asked,
		      json_t *from)
{
	const char *scripts = arena_format(&c->arena, "%s/%s", agent_directory(c, agent),
					   basename(agent->hook_scripts));

	grant_add(c, &(struct grant){ "ro", template_for(c, scripts), .from = from,
				      .where = asked->at, .optional = true, .weak = true });
	if (agent->hook_file)
		generated_file(c, agent->hook_file, agent->name, from, asked->at);
}

static void lower_agent(struct compiler *c, const struct agent *agent, const struct setting *asked)
{
	json_t *config = json_pack("{ss}", "agent", agent->name);
	json_t *from = from_union(asked->from, add_setting_choices(c, agent->name, config));

	grant_program(c, agent->name, agent->package, asked);
	/* This also covers the host's own, under a grant of the whole home. */
	grant_add(c, &(struct grant){ .kind = "tmpfs",
				      .at = agent->directory,
				      .more = tmpfs_size(c),
				      .from = asked->from,
				      .where = asked->at,
				      .weak = true });
	for (size_t i = 0; i < ARRAY_LEN(agent->files) && agent->files[i]; i++)
		generated_file(c, agent->files[i], agent->name, asked->from, asked->at);
	for (size_t i = 0; i < ARRAY_LEN(agent->variables) && agent->variables[i]; i++)
		variable_add(c, agent->variables[i], json_pack("{ss}", "service", agent->name),
			     asked->from, true);
	if (agent->has_profile_files)
		add_profile_files(c, agent, asked);
	move_built_in_grants(c, agent);
	if (setting_is_chosen(config, "carry", "hooks") &&
	    !setting_is_chosen(config, "omit", "hooks"))
		add_hooks(c, agent, asked, from);
	grant_linked_extensions(c, agent, asked);
	mask(c, config, agent->key, "key_placeholder");
	mask(c, config, agent->token, "token_placeholder");
	if (syscalls_allowed(c, "nesting"))
		json_object_set_new(config, "nesting", json_true());
	plan_add(c, "services",
		 json_pack("{ss ss so}", "helper", "agent", "name", agent->name, "config", config),
		 from);
}

void lower_agents(struct compiler *c)
{
	for (size_t i = 0; i < ARRAY_LEN(agents); i++) {
		const struct setting *asked = setting_with(c, "agents", agents[i].name);

		if (asked)
			lower_agent(c, &agents[i], asked);
	}
}
