/* config.toml: preferences, and never a grant. */
#include <errno.h>
#include <sys/stat.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"

static const struct type name = { .noun = "a profile's name", .read = read_profile };
static const struct type size = { "a size, such as \"2GiB\"", read_size, .least = 4096,
				  .most = (int64_t)1 << 50 };
static const struct type days = { "a number of days, or 0 for no records", read_integer,
				  .most = MOST_RECORD_DAYS };
static const struct field fields[] = {
	{ "defaults", &name, .list = true },
	{ .name = "tmpfs_size", &size },
	{ .name = "record_days", &days },
	{ 0 },
};
static const struct type preferences = { "a table", read_table, .fields = fields };

void assume_preferences(struct compiler *c)
{
	c->defaults = json_pack("[sss]", "@sys", "@home", "@target-rw");
	c->tmpfs_size = 1 << 30;
	c->record_days = USUAL_RECORD_DAYS;
}

/* Each key that the file has replaces what was said before. */
static void load_layer(struct compiler *c, const char *file)
{
	struct checker checker = { .c = c };
	const struct toml_node *root;
	struct stat status;
	const char *text;
	json_t *table;
	size_t length;

	/* A link that dangles is an error: the defaults that it led to may have been narrower. */
	if (lstat(file, &status) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return;
	json_array_append_new(c->profile_files, json_string_nocheck(file));
	text = load_file(c, file, &length);
	if (text && c->check_settings)
		c->check_settings(c, file, text, length);
	root = text ? load_toml(c, file, text, length) : NULL;
	table = root ? read_table(&checker, root, &preferences) : NULL;
	json_unpack(table, "{s?o s?I s?I}", "defaults", &c->defaults, "tmpfs_size", &c->tmpfs_size,
		    "record_days", &c->record_days);
	for (const struct toml_node *node = root ? root->first : NULL; node; node = node->next)
		if (key_is(node, "defaults"))
			c->defaults_at = node->at;
}

void load_preferences(struct compiler *c)
{
	assume_preferences(c);
	load_layer(c, SYSTEM_PREFERENCES);
	load_layer(c, on_host(c, PREFERENCES));
}
