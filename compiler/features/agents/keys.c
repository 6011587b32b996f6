#include "compiler/features/agents/agents.h"

static const struct type agent = { "an agent", WORDS("claude", "codex") };

/* clang-format off */
const struct key agents_keys[] = {
	{ "agents", SHAPE_LIST, &agent, RULE_UNION, "coding agents to set up" },
	{ 0 },
};
/* clang-format on */
