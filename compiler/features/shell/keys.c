#include "compiler/features/shell/shell.h"

/* clang-format off */
const struct key shell_keys[] = {
	{ "ro_scripts", SHAPE_LIST, &path_type, RULE_UNION, "directories whose start-up code may be read" },
	{ "shell", SHAPE_ONE, &boolean_type, RULE_UNION, "mark the prompt, and keep a history for the target" },
	{ 0 },
};
/* clang-format on */
