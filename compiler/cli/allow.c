/* `snugc allow FILE`: the user has read this profile file, as it is now. */
#include <stdlib.h>
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/profile/load.h"
#include "compiler/profile/templates.h"
#include "compiler/sign/approvals.h"
#include "executor/lib/plan/variables.h"

static bool is_preferences(struct compiler *c, const char *file)
{
	AUTO_FREE char *preferences = realpath(on_host(c, "{config}/config.toml"), NULL);
	AUTO_FREE char *real = realpath(file, NULL);

	return preferences && real && strcmp(preferences, real) == 0;
}

int verb_allow(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	int status = 0;

	next_option(&line, NULL, NULL);
	expect_operands(&line, 1, (size_t)argc);
	for (char **file = line.operands; *file; file++) {
		struct compiler c = { .variables = user_variables() };
		size_t length;
		const char *text = load_file(&c, *file, &length);

		if (text && !is_preferences(&c, *file))
			load_text(&c, *file, text, length);
		if (c.errors)
			status = EXIT_POLICY;
		else
			approval_record(&c, *file, text, length);
	}
	return status;
}
