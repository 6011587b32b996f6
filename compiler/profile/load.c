/* Finds the profile files, parses them, and has each profile checked. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "executor/lib/plan/variables.h"
#include "grammar/edit.h"

static const struct {
	const char *name, *text;
} builtins[] = {
#include "builtins.inc"
};

/* These lists are counted while they are read, before a path costs any more memory. */
static const char *const mount_keys[] = { "ro",	     "rw",    "overlay", "staged",
					  "cache",   "tmpfs", "symlink", "files",
					  "protect", "hide",  "devices", NULL };
static const struct toml_quota mount_quota = {
	mount_keys,
	100000,
	"the profiles list paths past the limit of 100,000 in all",
	"a plan has at most 10,000 mounts; grant a common parent instead",
};

const char *load_file(struct compiler *c, const char *file, size_t *length)
{
	/* A sandbox could have left a pipe in the place of a project's profile file. */
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	AUTO_FREE char *text = NULL;
	struct location at = { .file = file };
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && !S_ISREG(status.st_mode)) {
		diag_error(c, at, "this is not a regular file");
		diag_hint(c, "save the profiles in a file");
		return NULL;
	}
	text = fd < 0 ? NULL : read_all(fd, TOML_MAX_BYTES, length);
	if (text)
		return arena_copy(&c->arena, text, *length);
	if (errno == EFBIG) {
		diag_error(c, at, "the file is past the limit of 16 MiB");
		diag_hint(c, "split it");
	} else {
		diag_error(c, at, "cannot read it: %s", strerror(errno));
		diag_hint(c, "check its name and its permissions");
	}
	return NULL;
}

static const struct toml_node *parse(struct compiler *c, const char *file, const char *text,
				     size_t length, struct toml_quota *quota)
{
	struct toml_error error = { 0 };
	const struct toml_node *root =
		toml_parse_within(&c->arena, file, text, length, quota, &error);

	if (root)
		return root;
	diag_error(c, error.at, "%s", error.what);
	if (error.hint)
		diag_hint(c, "%s", error.hint);
	if (error.other.line)
		diag_note(c, error.other, "first defined here");
	return NULL;
}

const struct toml_node *load_toml(struct compiler *c, const char *file, const char *text,
				  size_t length)
{
	return parse(c, file, text, length, NULL);
}

static void define(struct compiler *c, const struct toml_node *table, bool builtin)
{
	const char *name = builtin ? arena_format(&c->arena, "@%s", table->key) : table->key;
	const struct profile *earlier = map_get(&c->profiles, name);
	bool is_projects =
		table->key_at.file == c->project.file && strcmp(name, PROJECT_PROFILE) == 0;
	struct profile *profile;

	if (!(is_profile_name(name) || is_projects) || table->key[0] == '@' ||
	    !key_is(table, table->key)) {
		diag_error(c, table->key_at, "\"%s\" cannot be a profile's name", table->key);
		diag_hint(c, "use up to 128 letters, digits and \"-\"; \"@\" marks the built-ins");
		return;
	}
	if (strcmp(name, "snug") == 0) {
		diag_error(c, table->key_at, "in a plan, \"snug\" marks what snug itself asks for");
		diag_hint(c, "choose another name");
		return;
	}
	if (earlier) {
		diag_error(c, table->key_at, "the profile \"%s\" is defined twice", name);
		diag_hint(c, "rename one, and build on the other with `include`");
		diag_note(c, earlier->at, "first defined here");
		return;
	}
	profile = arena_alloc(&c->arena, sizeof(*profile));
	*profile = (struct profile){ .name = name, .at = table->key_at, .table = table };
	map_put(&c->arena, &c->profiles, name, profile);
	check_profile(c, profile);
}

static void define_all(struct compiler *c, const struct toml_node *root, bool builtin)
{
	struct checker checker = { .c = c };

	c->unread |= !root;
	for (const struct toml_node *top = root ? root->first : NULL; top; top = top->next) {
		struct guess guess = { .word = top->key };

		if (!key_is(top, "profile")) {
			guess_offer(&guess, "profile");
			diag_error(c, top->key_at, "unknown key \"%s\" outside a profile",
				   top->key);
			guess_hint(c, &guess, "a profile file holds [profile.NAME] tables");
		} else if (expect_type(&checker, top, TOML_TABLE, "a table, [profile.NAME]")) {
			for (const struct toml_node *table = top->first; table; table = table->next)
				define(c, table, builtin);
		}
	}
}

static const struct toml_node *parse_profiles(struct compiler *c, const char *file,
					      const char *text, size_t length)
{
	if (!c->mount_quota.keys)
		c->mount_quota = mount_quota;
	return parse(c, file, text, length, &c->mount_quota);
}

void load_text(struct compiler *c, const char *file, const char *text, size_t length)
{
	define_all(c, parse_profiles(c, file, text, length), false);
}

const char *builtin_text(const char *name)
{
	for (size_t i = 0; name[0] == '@' && i < ARRAY_LEN(builtins); i++)
		if (strcmp(builtins[i].name, name + 1) == 0)
			return builtins[i].text;
	return NULL;
}

struct profile *profile_find(struct compiler *c, const char *name)
{
	const char *text = map_get(&c->profiles, name) ? NULL : builtin_text(name);

	if (text)
		define_all(c, load_toml(c, name, text, strlen(text)), true);
	return map_get(&c->profiles, name);
}

void load_every_builtin(struct compiler *c)
{
	for (size_t i = 0; i < ARRAY_LEN(builtins); i++)
		profile_find(c, arena_format(&c->arena, "@%s", builtins[i].name));
}

/* An editor's lock or swap file starts with a dot. */
static int is_profile_file(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && strcmp(suffix, ".toml") == 0;
}

static void load_directory(struct compiler *c, const char *directory)
{
	struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_profile_file, alphasort);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR) {
		diag_error(c, (struct location){ .file = directory }, "cannot list it: %s",
			   strerror(errno));
		diag_hint(c, "make it readable");
	}
	for (int i = 0; i < count; i++) {
		const char *file = arena_format(&c->arena, "%s/%s", directory, entries[i]->d_name);
		size_t length;
		const char *text = load_file(c, file, &length);

		json_array_append_new(c->profile_files, json_string_nocheck(file));
		c->unread |= !text;
		if (text && c->check_settings)
			c->check_settings(c, file, text, length);
		if (text)
			load_text(c, file, text, length);
		free(entries[i]);
	}
	free(entries);
}

/* Naming a file twice, or naming one of profiles.d, does not define its profiles twice. */
static bool is_new(json_t *seen, const char *file)
{
	AUTO_FREE char *real = realpath(file, NULL);

	return !real || (!json_object_get(seen, real) &&
			 json_object_set_nocheck(seen, real, json_true()) == 0);
}

/* Returns the profile files that the set-up names. */
static json_t *load_setup(struct compiler *c)
{
	const char *file = c->project.file, *text = c->project.text;
	size_t length = text ? strlen(text) : 0;
	const struct toml_node *root, *profiles;
	json_t *files;

	text = text ? text : load_file(c, file, &length);
	if (text && c->check_settings)
		c->check_settings(c, file, text, length);
	root = text ? parse_profiles(c, file, text, length) : NULL;
	c->unread |= !root;
	if (!root)
		return json_array();
	files = read_setup(c, root);
	profiles = toml_find(root, "profile");
	if (!toml_find(root, "profile." PROJECT_PROFILE)) {
		diag_error(c, (struct location){ .file = file }, "this set-up has no profile");
		diag_hint(c, "add the line [profile." PROJECT_PROFILE "], or remove the file");
		c->unread = true;
		return files;
	}
	for (const struct toml_node *table = profiles->first; table; table = table->next)
		define(c, table, false);
	return files;
}

static void load_named_files(struct compiler *c, json_t *files)
{
	json_t *seen = json_object(), *name;
	size_t index, length;

	if (json_array_size(files))
		json_array_foreach (c->profile_files, index, name)
			is_new(seen, json_string_value(name));
	json_array_foreach (files, index, name) {
		const char *file = json_string_value(name);
		const char *text;

		if (!is_new(seen, file))
			continue;
		text = load_file(c, file, &length);
		c->unread |= !text;
		if (text && c->check_file)
			c->check_file(c, file, text, length);
		if (text)
			load_text(c, file, text, length);
	}
}

void load_all(struct compiler *c)
{
	json_t *files;

	c->variables = c->variables ? c->variables : user_variables();
	c->profile_files = json_array();
	load_preferences(c);
	load_directory(c, "/etc/snug/profiles.d");
	load_directory(c, on_host(c, "{config}/profiles.d"));
	files = c->project.file ? load_setup(c) : json_array();
	json_array_extend(files, c->request.files);
	load_named_files(c, files);
}
