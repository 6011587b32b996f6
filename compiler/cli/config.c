/* `snugc config`: the preferences in force, as config.toml would say them, and snug's places. */
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/profile/load.h"
#include "compiler/profile/templates.h"
#include "compiler/report/output.h"
#include "executor/lib/plan/variables.h"

static const struct {
	const char *name, *label, *template;
} places[] = {
	{ "config", "preferences", PREFERENCES },
	{ "system_config", "beneath them", SYSTEM_PREFERENCES },
	{ "profiles", "your profiles", "{config}/profiles.d" },
	{ "projects", "set-ups", PROJECTS },
	{ "system_profiles", "shared profiles", "/etc/snug/profiles.d" },
	{ "trusted_keys", "trusted keys", "{config}/trusted_keys" },
	{ "state", "key, approvals", "{state}" },
	{ "data", "caches, changes", "{data}" },
};

static void print_size(json_int_t size)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	size_t unit = 0;

	for (; size % 1024 == 0 && unit + 1 < ARRAY_LEN(units); unit++)
		size /= 1024;
	printf("tmpfs_size = \"%" JSON_INTEGER_FORMAT "%s\"\n", size, units[unit]);
}

static void print_text(struct compiler *c)
{
	fputs("defaults = ", stdout);
	json_dumpf(c->defaults, stdout, 0);
	putchar('\n');
	print_size(c->tmpfs_size);
	printf("record_days = %" JSON_INTEGER_FORMAT "\n\n", c->record_days);
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		const char *path = on_host(c, places[i].template);

		printf("# %-17s", places[i].label);
		output_text(STYLE_PLAIN, path);
		puts(access(path, F_OK) == 0 ? "" : " (absent)");
	}
}

static void print_json(struct compiler *c)
{
	json_t *paths = json_object();

	for (size_t i = 0; i < ARRAY_LEN(places); i++)
		json_object_set_new(paths, places[i].name,
				    output_string(on_host(c, places[i].template)));
	output_json(json_pack("{sO sI sI so}", "defaults", c->defaults, "tmpfs_size", c->tmpfs_size,
			      "record_days", c->record_days, "paths", paths));
}

int verb_config(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	struct compiler c = { .variables = user_variables() };
	bool as_json = false;

	while (next_option(&line, NULL, names) != -1)
		as_json = true;
	expect_operands(&line, 0, 0);
	load_preferences(&c);
	if (c.errors)
		return EXIT_POLICY;
	(as_json ? print_json : print_text)(&c);
	return 0;
}
