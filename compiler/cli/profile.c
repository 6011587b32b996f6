/* `snugc profile`: what the profiles say, before any target or host comes into it. */
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/host/project.h"
#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "compiler/profile/resolve.h"
#include "compiler/report/output.h"
#include "executor/lib/plan/variables.h"

#define DEEPEST_TREE 128

static bool is_include(const struct setting *s)
{
	return s->value && strcmp(s->key->name, "include") == 0;
}

static bool is_default(const struct compiler *c, const char *name)
{
	for (size_t i = 0; i < json_array_size(c->defaults); i++)
		if (strcmp(json_string_value(json_array_get(c->defaults, i)), name) == 0)
			return true;
	return false;
}

/* By dotted key. */
static json_t *settings_json(const struct profile *p)
{
	json_t *all = json_object();

	for (const struct setting *s = p->settings; s; s = s->next) {
		const char *key = s->key->name;

		if (s->key->shape != SHAPE_ONE && !json_object_get(all, key))
			json_object_set_new(all, key, s->name ? json_object() : json_array());
		if (s->key->shape == SHAPE_ONE)
			json_object_set(all, key, s->value);
		else if (s->name)
			json_object_set(json_object_get(all, key), s->name, s->value);
		else
			json_array_append(json_object_get(all, key), s->value);
	}
	return all;
}

static json_t *profile_json(const struct compiler *c, const struct profile *p)
{
	return json_pack("{ss ss so? sb sb so}", "name", p->name, "description",
			 p->description ? p->description : "", "file",
			 p->name[0] == '@' ? NULL : output_string(p->at.file), "default",
			 is_default(c, p->name), "broken", p->broken, "settings", settings_json(p));
}

static void print_list(const struct compiler *c, const struct map *chosen)
{
	for (size_t i = 0; i < chosen->count; i++) {
		const struct profile *p = chosen->items[i].value;
		const char *mark = is_default(c, p->name) ? "*" : "";
		int used = (int)(strlen(p->name) + strlen(mark));

		output_text(STYLE_BOLD, p->name);
		printf("%s%*s", mark, used < 18 ? 18 - used : 1, "");
		output_text(STYLE_RED, p->broken ? "(has mistakes) " : "");
		output_text(STYLE_PLAIN, p->description ? p->description : "");
		putchar('\n');
	}
	if (output_is_terminal())
		puts("\n* is a default. Add others with -p NAME; read one with `snugc profile show NAME`.");
}

/* Checked strings hold no control but newline and tab, so JSON's quoting is TOML's too. */
static void print_value(const struct toml_node *node)
{
	bool table = node->type == TOML_TABLE;

	if (node->type == TOML_STRING) {
		json_dumpf(json_string(node->string), stdout, JSON_ENCODE_ANY);
	} else if (node->type == TOML_INTEGER) {
		printf("%lld", (long long)node->integer);
	} else if (node->type == TOML_BOOL) {
		fputs(node->boolean ? "true" : "false", stdout);
	} else {
		fputs(table ? "{ " : "[", stdout);
		for (const struct toml_node *item = node->first; item; item = item->next) {
			if (table)
				printf("%s = ", item->key);
			print_value(item);
			fputs(item->next ? ", " : "", stdout);
		}
		fputs(table ? " }" : "]", stdout);
	}
}

static void print_members(struct compiler *c, const struct toml_node *table, const char *prefix)
{
	for (const struct toml_node *node = table->first; node; node = node->next) {
		if (node->type == TOML_TABLE && node->first) {
			print_members(c, node, arena_format(&c->arena, "%s%s.", prefix, node->key));
			continue;
		}
		printf("%s%s = ", prefix, node->key);
		print_value(node);
		putchar('\n');
	}
}

static void print_profile(struct compiler *c, const struct profile *p)
{
	if (builtin_text(p->name)) {
		printf("# %s, built in\n%s", p->name, builtin_text(p->name));
		return;
	}
	fputs("# ", stdout);
	output_text(STYLE_PLAIN, p->at.file);
	printf(":%d\n[profile.%s]\n", p->at.line, p->name);
	print_members(c, p->table, "");
}

/* A profile's includes are drawn once under each root, which also ends a cycle. */
static void print_tree(struct compiler *c, const char *name, int depth, json_t *drawn)
{
	const struct profile *p = profile_find(c, name);
	bool again = json_object_get(drawn, name);

	printf("%*s", 2 * depth, "");
	output_text(depth ? STYLE_PLAIN : STYLE_BOLD, name);
	puts(!p ? " (no such profile)" : again ? " (as above)" : "");
	json_object_set(drawn, name, json_true());
	for (const struct setting *s = p && !again ? p->settings : NULL; s; s = s->next)
		if (is_include(s) && depth < DEEPEST_TREE)
			print_tree(c, json_string_value(s->value), depth + 1, drawn);
}

static void add_includes(struct compiler *c, struct map *chosen)
{
	for (size_t i = 0; i < chosen->count; i++) {
		const struct profile *p = chosen->items[i].value;

		for (const struct setting *s = p->settings; s; s = s->next) {
			struct profile *inner =
				is_include(s) ? profile_find(c, json_string_value(s->value)) : NULL;

			if (inner)
				map_put(&c->arena, chosen, inner->name, inner);
		}
	}
}

/* A name is letters, digits, "-", "_" and "@", so none needs escaping. */
static void print_dot(const struct map *chosen)
{
	puts("digraph profiles {\n  rankdir=LR;");
	for (size_t i = 0; i < chosen->count; i++) {
		const struct profile *p = chosen->items[i].value;

		printf("  \"%s\"%s;\n", p->name, p->name[0] == '@' ? " [shape=box]" : "");
		for (const struct setting *s = p->settings; s; s = s->next)
			if (is_include(s))
				printf("  \"%s\" -> \"%s\";\n", p->name,
				       json_string_value(s->value));
	}
	puts("}");
}

static bool choose(struct compiler *c, char **names, struct map *chosen, bool must_be_whole)
{
	if (!*names)
		*chosen = c->profiles;
	for (; *names; names++) {
		struct profile *p = profile_find(c, *names);

		if (!p)
			unknown_profile(c, NOWHERE, *names);
		if (!p || (must_be_whole && p->broken))
			return false;
		map_put(&c->arena, chosen, p->name, p);
	}
	return true;
}

static void print_as(struct compiler *c, const char *action, const struct map *chosen)
{
	output_begin(NULL);
	if (strcmp(action, "list") == 0)
		print_list(c, chosen);
	else if (strcmp(action, "dot") == 0)
		print_dot(chosen);
	for (size_t i = 0; i < chosen->count; i++)
		if (strcmp(action, "tree") == 0) {
			print_tree(c, chosen->items[i].name, 0, json_object());
		} else if (strcmp(action, "show") == 0) {
			fputs(i ? "\n" : "", stdout);
			print_profile(c, chosen->items[i].value);
		}
	output_end();
}

static void print_json(const struct compiler *c, const struct map *chosen)
{
	json_t *all = json_array();

	for (size_t i = 0; i < chosen->count; i++)
		json_array_append_new(all, profile_json(c, chosen->items[i].value));
	output_json(json_pack("{so}", "profiles", all));
}

int verb_profile(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct compiler c = { 0 };
	struct command_line line = { argc, argv, .select = &c.request };
	struct map chosen = { 0 };
	bool as_json = false, show, graph;
	const char *action;

	while (next_option(&line, NULL, names) != -1)
		as_json = true;
	action = line.operands[0] ? line.operands[0] : "list";
	if (strcmp(action, "schema") == 0) {
		expect_operands(&line, 1, 1);
		puts(json_dumps(profile_schema(), JSON_INDENT(2)));
		return 0;
	}
	show = strcmp(action, "show") == 0;
	graph = strcmp(action, "tree") == 0 || strcmp(action, "dot") == 0;
	if (!show && !graph && strcmp(action, "list") != 0)
		usage_error("profile takes list, show, tree, dot or schema, and not %s", action);
	expect_operands(&line, show ? 2 : 0, (size_t)argc);
	c.variables = user_variables();
	if (!c.request.no_defaults)
		c.project = project_here(&c);
	load_all(&c);
	load_every_builtin(&c);
	map_sort(&c.profiles);
	if (!choose(&c, line.operands + (line.operand_count > 0), &chosen, show))
		return EXIT_POLICY;
	if (graph && (as_json || strcmp(action, "dot") == 0))
		add_includes(&c, &chosen);
	if (as_json)
		print_json(&c, &chosen);
	else
		print_as(&c, action, &chosen);
	return 0;
}
