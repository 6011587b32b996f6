/* Gives package managers their registries and safety settings, without their tokens. */
#include <string.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/host/lsp.h"
#include "executor/lib/util/json.h"

static const struct tool *const tools[] = { &bun_tool,	 &cargo_tool, &go_tool,	 &gradle_tool,
					    &maven_tool, &npm_tool,   &pip_tool, &pnpm_tool,
					    &uv_tool,	 &yarn_tool };

static const struct tool *tool_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(tools); i++)
		if (strcmp(tools[i]->name, name) == 0)
			return tools[i];
	die("cannot understand the plan's packages service; compile the plan again");
}

static void set_up(struct sifter *sifter, const struct tool *tool)
{
	if (tool->prepare)
		tool->prepare(sifter->service->variables);
	for (const struct source *source = tool->sources; source->table; source++) {
		sift_variables(sifter, source->table, source->variables);
		if (source->at)
			give_file(sifter, source);
	}
	sifter_finish(sifter);
	announce_unread_files(sifter, tool);
}

static void compare_programs(const struct sifter *sifter, const struct tool *tool, json_t *told)
{
	json_auto_t *programs = words_of(tool->programs);
	json_t *program;

	FOR_EACH (program, programs)
		announce_other_program(&sifter->inside, json_string_value(program), told);
}

/* The arguments are the sandbox's command. */
int main(int argc, char **argv)
{
	static struct service service;
	static struct sifter sifter;
	json_auto_t *told = json_object();
	json_t *choices;

	service_open(&service);
	sifter = sifter_open(&service);
	if (argc > 1)
		announce_other_program(&sifter.inside, command_without_filter(argv + 1)[0], told);
	json_object_foreach (service.config, sifter.tool, choices) {
		const struct tool *tool = tool_named(sifter.tool);

		sifter.choices = choices;
		/* No file is even read for a tool whose every setting is omitted. */
		if (!name_is_chosen(&sifter, "omit", plain_name("*")))
			set_up(&sifter, tool);
		if (!name_is_chosen(&sifter, "omit", plain_name("PATH")))
			compare_programs(&sifter, tool, told);
	}
	service_ready(&service);
	return 0;
}
