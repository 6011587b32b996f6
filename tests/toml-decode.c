/* Reads TOML on stdin and prints it as toml-test's tagged JSON. Exits 1 if it is invalid. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "executor/lib/util/util.h"
#include "grammar/toml.h"

static const char *const type_names[] = {
	[TOML_STRING] = "string",	  [TOML_INTEGER] = "integer",
	[TOML_FLOAT] = "float",		  [TOML_BOOL] = "bool",
	[TOML_DATETIME] = "datetime",	  [TOML_DATETIME_LOCAL] = "datetime-local",
	[TOML_DATE_LOCAL] = "date-local", [TOML_TIME_LOCAL] = "time-local",
};

static json_t *scalar_text(const struct toml_node *node)
{
	if (node->type == TOML_INTEGER)
		return json_sprintf("%" PRId64, node->integer);
	if (node->type == TOML_BOOL)
		return json_string(node->boolean ? "true" : "false");
	return json_stringn(node->string, node->length);
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth */
static json_t *tagged(const struct toml_node *node)
{
	json_t *members;

	if (node->type != TOML_TABLE && node->type != TOML_ARRAY)
		return json_pack("{ss so}", "type", type_names[node->type], "value",
				 scalar_text(node));
	members = node->type == TOML_TABLE ? json_object() : json_array();
	for (const struct toml_node *member = node->first; member; member = member->next) {
		if (member->key)
			json_object_setn_new(members, member->key, member->key_length,
					     tagged(member));
		else
			json_array_append_new(members, tagged(member));
	}
	return members;
}

static void print_error(const struct toml_error *error)
{
	fprintf(stderr, "%s:%d:%d: error: %s\n", error->at.file, error->at.line, error->at.column,
		error->what);
	if (error->other.line > 0)
		fprintf(stderr, "%s:%d:%d: note: first defined here\n", error->other.file,
			error->other.line, error->other.column);
	if (error->hint)
		fprintf(stderr, "  hint: %s\n", error->hint);
}

static void print_tree(const struct toml_node *root)
{
	json_auto_t *json = tagged(root);

	if (json_dumpf(json, stdout, JSON_COMPACT) < 0 || puts("") < 0 || fflush(stdout) != 0)
		die("cannot write the result: %m");
}

int main(void)
{
	AUTO_FREE char *source = NULL;
	struct arena arena = { 0 };
	struct toml_error error;
	struct toml_node *root;
	size_t length;

	program_name = "toml-decode";
	failure_status = 1;
	source = read_all(STDIN_FILENO, TOML_MAX_BYTES, &length);
	if (!source)
		die("cannot read the input, whose limit is 16 MiB: %m");
	root = toml_parse(&arena, "stdin", source, length, &error);
	if (root)
		print_tree(root);
	else
		print_error(&error);
	arena_free(&arena);
	return root ? 0 : 1;
}
