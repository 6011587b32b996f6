/* agents: each one's program, and a private directory that a helper fills at launch. */
#include <string.h>

#include "compiler/features/agents/agents.h"
#include "compiler/lower/tools.h"
#include "executor/lib/net/hosts.h"

static const struct agent {
	const char *name, *package, *directory;
	const char *files[4];
	/* Where its login file has the access token, and an API key. */
	const char *token, *key;
} agents[] = {
	{ .name = "claude",
	  .package = "@anthropic-ai/claude-code",
	  .directory = "{home}/.claude",
	  .files = { "{home}/.claude.json", "{home}/.claude/.credentials.json",
		     "{home}/.claude/CLAUDE.md", "{home}/.claude/settings.json" },
	  .token = "claudeAiOauth.accessToken" },
	{ .name = "codex",
	  .package = "@openai/codex",
	  .directory = "{home}/.codex",
	  .files = { "{home}/.codex/AGENTS.md", "{home}/.codex/auth.json",
		     "{home}/.codex/config.toml" },
	  .token = "tokens.access_token",
	  .key = "OPENAI_API_KEY" },
};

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

static void lower_agent(struct compiler *c, const struct agent *agent, const struct setting *asked)
{
	json_t *config = json_pack("{ss}", "agent", agent->name);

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
	mask(c, config, agent->key, "key_placeholder");
	mask(c, config, agent->token, "token_placeholder");
	if (syscalls_allowed(c, "nesting"))
		json_object_set_new(config, "nesting", json_true());
	plan_add(c, "services",
		 json_pack("{ss ss so}", "helper", "agent", "name", agent->name, "config", config),
		 asked->from);
}

void lower_agents(struct compiler *c)
{
	for (size_t i = 0; i < ARRAY_LEN(agents); i++) {
		const struct setting *asked = setting_with(c, "agents", agents[i].name);

		if (asked)
			lower_agent(c, &agents[i], asked);
	}
}
