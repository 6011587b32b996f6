#include <string.h>

#include "compiler/features/packages/packages.h"
#include "compiler/features/settings/settings.h"
#include "executor/lib/util/json.h"

static const char *const tools[] = { "claude", "codex", "git", PACKAGE_MANAGERS, NULL };

static json_t *read_setting_name(struct checker *k, const struct toml_node *node,
				 const struct type *type)
{
	const char *name = expect_line(k, node, type->noun);
	const char *colon = name ? strchr(name, ':') : NULL;
	AUTO_FREE char *tool = colon ? format("%.*s", (int)(colon - name), name) : NULL;

	if (!name)
		return NULL;
	if (tool && colon[1] && tools[index_of(tool, tools)])
		return json_string(name);
	diag_error(k->c, node->at, "\"%s\" names no setting of a tool that snug knows", name);
	diag_hint(k->c,
		  "write TOOL:KEY, as in \"git:core.editor\"; snug-profile(5) lists the tools");
	return NULL;
}

static const struct type setting_name = { .noun = "a tool's setting",
					  .read = read_setting_name,
					  .schema = MATCHING("^[a-z]+:.") };

/* clang-format off */
const struct key settings_keys[] = {
	{ "settings.carry", SHAPE_LIST, &setting_name, RULE_UNION, "more of the host's settings that go in" },
	{ "settings.omit", SHAPE_LIST, &setting_name, RULE_UNION, "settings that stay out, without a word" },
	{ 0 },
};
/* clang-format on */
