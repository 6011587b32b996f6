#include "executor/lib/host/installation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/stores.h"
#include "executor/lib/host/suspects.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define NODE_MODULES "/node_modules"

/* A prefix has two of these. ~/.cargo and ~/go have only bin, beside what their tools keep. */
static const char *const code_parts[] = {
	"bin",	    "sbin",	  "lib",	"lib64",	  "libexec",
	"share",    "shims",	  "versions",	"installs",	  "Cellar",
	"condabin", "conda-meta", "pyvenv.cfg", "bin/volta-shim", NULL,
};
/* These names are too common to mark a prefix. */
static const char *const other_parts[] = { "include", "opt", "plugins", "tools", "version", NULL };
/* Only here do names tell: lib may well have a libsecret.so, and bin a git-credential-store. */
static const char *const settings_parts[] = { "etc", "conf", "config", NULL };

static bool has_entry(const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);

	return access(path, F_OK) == 0;
}

char *directory_of(const char *path)
{
	return format("%.*s", (int)(strrchr(path, '/') - path), path);
}

bool is_shared_directory(const json_t *variables, const char *directory)
{
	static const char *const shared[] = { "{home}/.cache", "{home}/.config",
					      "{home}/.local/opt", "{home}/.local/share" };

	for (size_t i = 0; i < ARRAY_LEN(shared); i++) {
		AUTO_FREE char *path = expand(variables, shared[i]);

		if (path_within(path, directory))
			return true;
	}
	return strchr(directory, '/') == strrchr(directory, '/');
}

char *prefix_above(const json_t *variables, const char *directory)
{
	const char *name = basename(directory);
	AUTO_FREE char *prefix =
		code_parts[index_of(name, code_parts)] ? directory_of(directory) : NULL;

	if (!prefix || is_shared_directory(variables, prefix))
		return NULL;
	for (const char *const *part = code_parts; *part; part++)
		if (strcmp(*part, name) != 0 && has_entry(prefix, *part))
			return format("%s", prefix);
	return NULL;
}

/* The outermost node_modules has the packages that were hoisted out of the others. */
char *prefix_of_program(const json_t *variables, const char *file)
{
	const char *modules = strstr(file, NODE_MODULES "/");
	AUTO_FREE char *directory = directory_of(file);
	AUTO_FREE char *above = *directory ? directory_of(directory) : NULL;
	char *prefix;

	if (modules)
		return format("%.*s" NODE_MODULES, (int)(modules - file), file);
	prefix = prefix_above(variables, directory);
	if (prefix || is_shared_directory(variables, directory))
		return prefix;
	if (has_entry(directory, "lib") || (above && strcmp(basename(above), "opt") == 0))
		return format("%s", directory);
	return NULL;
}

bool touches_secrets(const json_t *variables, const char *path)
{
	static const char *const own[] = { "config", "data", "state" };
	json_auto_t *stores = real_secret_stores(variables);
	AUTO_FREE char *below = format("%s/", path);
	const char *store;
	json_t *unused;

	for (size_t i = 0; i < ARRAY_LEN(own); i++)
		set_add(stores, variable(variables, own[i]));
	json_object_foreach (stores, store, unused)
		if (path_within(path, store) || path_within(store, path))
			return true;
	return lies_in_secret_directory(below);
}

/* One that holds the target is a repository of the user's, and more than a tool. */
static bool may_hold_secrets(const json_t *variables, const char *prefix)
{
	if (touches_secrets(variables, prefix) ||
	    path_within(variable(variables, "target"), prefix))
		return true;
	if (strcmp(basename(prefix), "node_modules") == 0)
		return false;
	for (const char *const *part = settings_parts; *part; part++) {
		AUTO_FREE char *path = format("%s/%s", prefix, *part);

		if (holds_secret_entry(path))
			return true;
	}
	return holds_secret_entry(prefix);
}

static void add_parts(json_t *parts, const json_t *variables, const char *prefix,
		      const char *const names[])
{
	for (const char *const *name = names; *name; name++) {
		AUTO_FREE char *path = format("%s/%s", prefix, *name);

		if (has_entry(prefix, *name) && !touches_secrets(variables, path) &&
		    (names != settings_parts || !holds_secret_entry(path)))
			append(parts, json_string_nocheck(path));
	}
}

json_t *installation_parts(const json_t *variables, const char *prefix)
{
	json_t *parts = json_array();

	if (may_hold_secrets(variables, prefix)) {
		add_parts(parts, variables, prefix, code_parts);
		add_parts(parts, variables, prefix, other_parts);
		add_parts(parts, variables, prefix, settings_parts);
	} else {
		append(parts, json_string_nocheck(prefix));
	}
	return parts;
}
