/* The types that many keys share, and the keys that are about the profile itself. */
#include "compiler/profile/keys.h"

#include <string.h>

#define LARGEST (((int64_t)1 << 53) - 1)

const struct type line_type = { .noun = "a line of text", .read = read_line };
const struct type content_type = { .noun = "text", .read = read_content };
const struct type boolean_type = { "true or false", read_bool,
				   .schema = "{\"type\": \"boolean\"}" };
const struct type name_type = { .noun = "a name", .read = read_name };
const struct type count_type = { "a number", read_integer, .least = 1, .most = INT32_MAX };
const struct type size_type = { "a size, such as \"2GiB\"", read_size, .least = 1, .most = LARGEST,
				.schema = MATCHING("^[0-9]+ ?(B|KiB|MiB|GiB|TiB)$") };
const struct type duration_type = { "a time, such as \"90s\"", read_duration, .least = 1,
				    .most = INT32_MAX, .schema = MATCHING("^[0-9]+ ?[smhd]$") };
const struct type path_type = { "a path", read_path, .schema = PATH_SCHEMA };
const struct type host_path_type = { "a path", read_path, .schema = PATH_SCHEMA,
				     .names_host_file = true };
const struct type path_pattern_type = { "a path", read_path_pattern, .schema = PATH_SCHEMA,
					.takes_wildcards = true };

static const struct type profile = { "a profile's name", read_profile,
				     .schema = MATCHING("^@?[A-Za-z0-9][A-Za-z0-9-]*$") };

/* clang-format off */
const struct key profile_keys[] = {
	{ "description", SHAPE_ONE, &line_type, RULE_UNION, "what this profile is for" },
	{ "include", SHAPE_LIST, &profile, RULE_UNION, "profiles this one builds on" },
	{ "optional", SHAPE_LIST_OR_ALL, &path_type, RULE_UNION,
	  "this profile's paths that may be absent" },
	{ 0 },
};
/* clang-format on */

static const struct key *last_key(const struct key *table)
{
	while (table[1].name)
		table++;
	return table;
}

const struct key *key_next(const struct key *key)
{
	const struct key *const *table = key_tables;

	if (!key)
		return *table;
	if (key[1].name)
		return key + 1;
	while (last_key(*table) != key)
		table++;
	return table[1];
}

const struct key *key_find(const char *name)
{
	FOR_KEYS (key)
		if (strcmp(key->name, name) == 0)
			return key;
	return NULL;
}
