/* The keys of a project's set-up that stand above its profile. */
#include <string.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "executor/lib/util/json.h"
#include "grammar/edit.h"

static json_t *read_later(struct checker *k, const struct toml_node *node, const struct type *type)
{
	return expect_type(k, node, TOML_TABLE, type->noun) ? json_true() : NULL;
}

static const struct type profiles = { .noun = "a table, [profile.NAME]", .read = read_later };
static const struct type setup = { "a table", FIELDS({ "directory", &line_type, .required = true },
						     { "files", &line_type, .list = true },
						     { .name = "defaults", &boolean_type },
						     { .name = "profile", &profiles }) };

const char *setup_file_path(struct compiler *c, const char *named)
{
	if (path_within(named, "~"))
		return arena_format(&c->arena, "%s%s", on_host(c, "{home}"), named + 1);
	return named[0] == '/' ? named
			       : arena_format(&c->arena, "%s/%s", c->project.directory, named);
}

/* A file that was copied from another project keeps that project's path. */
static void check_directory(struct compiler *c, const struct toml_node *root, const char *named)
{
	const char *rest = path_within(named, c->project.directory);

	if (rest && !rest[strspn(rest, "/")])
		return;
	diag_error(c, toml_find(root, "directory")->at, "this file's name is for the directory %s",
		   c->project.directory);
	diag_hint(c, "write that here; to set up another directory, run `snugc init` there");
}

json_t *read_setup(struct compiler *c, const struct toml_node *root)
{
	struct checker checker = { .c = c };
	json_t *table = read_table(&checker, root, &setup), *files = json_array(), *name;

	if (!table)
		return files;
	check_directory(c, root, text(table, "directory"));
	if (json_is_false(member(table, "defaults")))
		c->defaults = json_array();
	append(c->defaults, json_string(PROJECT_PROFILE));
	FOR_EACH (name, member(table, "files"))
		append(files, json_string_nocheck(setup_file_path(c, json_string_value(name))));
	return files;
}
