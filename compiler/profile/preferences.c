/* config.toml: preferences, and never a grant. */
#include <errno.h>
#include <sys/stat.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"

static const struct type name = { .noun = "a profile's name", .read = read_profile };
static const struct type size = { "a size, such as \"2GiB\"", read_size, .least = 4096,
				  .most = (int64_t)1 << 50 };
static const struct field fields[] = {
	{ "defaults", &name, .list = true },
	{ .name = "tmpfs_size", &size },
	{ 0 },
};
static const struct type preferences = { "a table", read_table, .fields = fields };

void load_preferences(struct compiler *c)
{
	const char *file = on_host(c, "{config}/config.toml"), *text;
	struct checker checker = { .c = c };
	const struct toml_node *root;
	struct stat status;
	json_t *table;
	size_t length;

	c->defaults = json_pack("[sss]", "@sys", "@home", "@target-rw");
	c->tmpfs_size = 1 << 30;
	/* A link that dangles is an error: the defaults that it led to may have been narrower. */
	if (lstat(file, &status) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return;
	json_array_append_new(c->profile_files, json_string_nocheck(file));
	text = load_file(c, file, &length);
	if (text && c->check_settings)
		c->check_settings(c, file, text, length);
	root = text ? load_toml(c, file, text, length) : NULL;
	table = root ? read_table(&checker, root, &preferences) : NULL;
	json_unpack(table, "{s?o s?I}", "defaults", &c->defaults, "tmpfs_size", &c->tmpfs_size);
	for (const struct toml_node *node = root ? root->first : NULL; node; node = node->next)
		if (key_is(node, "defaults"))
			c->defaults_at = node->at;
}
