#include "compiler/features/commands/commands.h"

static const struct type pattern = { .noun = "a pattern", .read = read_pattern };

/* clang-format off */
const struct key commands_keys[] = {
	{ "commands.deny", SHAPE_LIST, &pattern, RULE_UNION, "command lines that are refused" },
	{ "commands.ask", SHAPE_LIST, &pattern, RULE_UNION, "command lines that need a yes" },
	{ "commands.allow", SHAPE_LIST, &pattern, RULE_UNION, "exceptions to those two" },
	{ 0 },
};
/* clang-format on */
