/* A suggestion as a profile file. */
#include <stdio.h>

#include "compiler/report/learn/learn.h"
#include "compiler/report/why/why.h"
#include "grammar/json.h"

static void print_comment(const char *text)
{
	fputs("# ", stdout);
	output_text(STYLE_PLAIN, text);
	putchar('\n');
}

static const char *quoted_at(struct report *report, const json_t *object, const char *key)
{
	return toml_quoted(report, text_at(object, key));
}

static size_t print_list(struct report *report, const char *key, const json_t *items)
{
	json_t *item;
	size_t i;

	if (json_array_size(items) == 0)
		return 0;
	printf("%s = [\n", key);
	json_array_foreach (items, i, item)
		if (json_is_string(item))
			printf("\t%s,\n", toml_quoted(report, json_string_value(item)));
		else
			printf("\t{ at = %s, target = %s },\n", quoted_at(report, item, "at"),
			       quoted_at(report, item, "target"));
	puts("]");
	return json_array_size(items);
}

static void print_command(struct report *report, const json_t *suggestion)
{
	static const char *const keys[][2] = { { "ro", "ro" },
					       { "rw", "rw" },
					       { "devices", "devices" },
					       { "symlink", "symlink" },
					       { "path", "environ.merge.PATH" } };
	const char *lines = "", *command;

	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		json_t *items = json_object_get(suggestion, keys[i][0]);
		AUTO_BUFFER struct buffer list = { 0 };

		if (json_array_size(items) == 0)
			continue;
		toml_value_from_json(&list, items);
		lines = report_text(report, "%s%s = %s\n", lines, keys[i][1], buffer_text(&list));
	}
	command = command_for_lines(report, lines);
	if (command)
		printf("# Or run: %s\n", command);
}

void print_suggestion(struct report *report, const json_t *suggestion, const json_t *command)
{
	static const char *const keys[] = { "ro", "rw", "devices", "symlink" };
	const json_t *builtins = json_object_get(suggestion, "builtins");
	size_t count = 0, i;
	json_t *item;

	print_comment(
		report_text(report, "What this command missed: %s", report_words(report, command)));
	print_comment(
		"The command chose these paths, so keep only those that it has a reason to see.");
	puts("[profile.learned]");
	for (i = 0; i < ARRAY_LEN(keys); i++)
		count += print_list(report, keys[i], json_object_get(suggestion, keys[i]));
	count += print_list(report, "environ.merge.PATH", json_object_get(suggestion, "path"));
	print_command(report, suggestion);
	if (count == 0)
		print_comment("Nothing to suggest.");
	if (json_array_size(builtins) > 0)
		print_comment(report_text(report, "Try a built-in profile first: -p %s",
					  report_join(report, builtins, ",")));
	json_array_foreach (json_object_get(suggestion, "withheld"), i, item)
		print_comment(report_text(report, "Not suggested: %s (%s)", text_at(item, "path"),
					  text_at(item, "why")));
}
