/* snugc fix: the two changes to a host that only root can make. */
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"

static const struct {
	const char *name;
	fix_function *run;
} fixes[] = {
	{ "apparmor", fix_apparmor },
	{ "subuid", fix_subuid },
};

int verb_fix(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	bool apply = false;

	while (next_option(&line, "w", NULL) != -1)
		apply = true;
	expect_operands(&line, 1, 1);
	distrust_current_directory();
	for (size_t i = 0; i < ARRAY_LEN(fixes); i++)
		if (strcmp(fixes[i].name, line.operands[0]) == 0)
			return fixes[i].run(apply);
	usage_error("there is no fix for \"%s\": there are apparmor and subuid", line.operands[0]);
}
