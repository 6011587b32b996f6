#include "compiler/features/git/git.h"

static const struct type git = { "a git set-up", WORDS("extract") };

/* clang-format off */
const struct key git_keys[] = {
	{ "git", SHAPE_ONE, &git, RULE_UNION, "the host's git settings, and a worktree's directory" },
	{ 0 },
};
/* clang-format on */
