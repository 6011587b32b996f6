/* `snugc allow FILE`: the user has read this profile file, as it is now. */
#include <fcntl.h>

#include "compiler/cli/cli.h"
#include "compiler/profile/load.h"
#include "compiler/profile/templates.h"
#include "compiler/sign/approvals.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

static bool is_preferences(struct compiler *c, const char *file)
{
	return is_same_file(on_host(c, PREFERENCES), file) ||
	       is_same_file(SYSTEM_PREFERENCES, file);
}

/* Like config.toml, a set-up is no plain profile file, and each run checks it. */
static bool is_setup(struct compiler *c, const char *file)
{
	const char *directory = on_host(c, PROJECTS);
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused)
		if (is_same_file(arena_format(&c->arena, "%s/%s", directory, name), file))
			return true;
	return false;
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

		if (text && !is_preferences(&c, *file) && !is_setup(&c, *file))
			load_text(&c, *file, text, length);
		if (c.errors)
			status = EXIT_POLICY;
		else
			approval_record(&c, *file, text, length);
	}
	return status;
}
