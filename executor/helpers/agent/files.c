/* Reads the host's files, and gives the sandbox new ones. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/util/entries.h"
#include "grammar/json.h"

#define MAX_FILE ((size_t)64 << 20)
#define MINUTE 60
#define SOON (60 * MINUTE)

/* A login is a store of secrets itself, and so is its namesake in another account's directory. */
static bool is_link_to_secrets(const struct setup *setup, const char *path)
{
	const json_t *variables = setup->service->variables;
	json_auto_t *stores = named_secret_stores(variables);
	AUTO_FREE char *real = realpath(path, NULL);

	if (!real || json_object_get(stores, path) || strcmp(basename(real), basename(path)) == 0)
		return false;
	return lies_in_secret_store(variables, real);
}

bool overlaps_secret_store(const struct setup *setup, const char *real)
{
	json_auto_t *stores = real_secret_stores(setup->service->variables);
	const char *store;
	json_t *unused;

	json_object_foreach (stores, store, unused)
		if (path_within(real, store) || path_within(store, real))
			return true;
	return false;
}

/* NULL if the file is absent, or else with *why set to a string that is the caller's. */
static char *read_file(const struct setup *setup, const char *path, char **why)
{
	char *text = host_file_read(setup->service->writable, path, MAX_FILE);

	if (!text && errno != ENOENT && errno != ENOTDIR)
		*why = format("%s", host_file_error());
	if (text && is_link_to_secrets(setup, path)) {
		*why = format(
			"it is a link that leads to a store of secrets; find out who made it");
		free(text);
		return NULL;
	}
	return text;
}

/* A parser's own message would quote the file. */
static json_t *read_tree(const struct setup *setup, const char *path, char **why)
{
	AUTO_FREE char *text = read_file(setup, path, why);
	bool is_toml = fnmatch("*.toml", path, 0) == 0;
	json_error_t error;
	json_t *tree;

	if (!text || !text[strspn(text, " \t\r\n")])
		return NULL;
	tree = is_toml ? toml_to_json(text) : json_loads(text, JSON_ALLOW_NUL, &error);
	if (json_is_object(tree))
		return tree;
	*why = is_toml ? format("it is not TOML; correct it")
		       : format("it is not JSON; correct line %d", tree ? 1 : error.line);
	json_decref(tree);
	return NULL;
}

char *read_text(const struct setup *setup, const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *why = NULL;
	char *text = read_file(setup, path, &why);

	if (why)
		warning("%s starts without %s: %s", setup->agent->name, path, why);
	return text;
}

char *read_instructions(struct setup *setup, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", setup->directory, name);
	AUTO_FREE char *at = format("%s/%s", setup->inside_directory, name);

	return is_kept_out(&setup->sifter, path, at) ? NULL
						     : read_text(setup, setup->directory, name);
}

json_t *read_json(const struct setup *setup, const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *why = NULL;
	json_t *tree = read_tree(setup, path, &why);

	if (why)
		warning("%s starts without %s: %s", setup->agent->name, path, why);
	return tree;
}

json_t *read_settings(struct setup *setup, const char *path)
{
	AUTO_FREE char *why = NULL;
	/* What the user cannot read, the agent on the host cannot read either. */
	json_t *tree = access(path, R_OK) == 0 ? read_tree(setup, path, &why) : NULL;

	if (why && !is_omitted(setup, "*"))
		say_lost(&setup->sifter, path, why, true);
	return tree ? tree : json_object();
}

void give_json(struct setup *setup, const char *at, json_t *value)
{
	AUTO_FREE char *text = json_dumps(value, JSON_INDENT(2));
	AUTO_FREE char *file = text ? format("%s\n", text) : NULL;

	if (!file)
		die("out of memory");
	service_give_file(setup->service, at, file);
	json_decref(value);
}

static bool is_scalar(const json_t *value)
{
	return !json_is_object(value) && !json_is_array(value);
}

static bool is_flat(json_t *value)
{
	const char *key;
	json_t *member;
	size_t i;

	json_array_foreach (value, i, member)
		if (!is_scalar(member))
			return false;
	json_object_foreach (value, key, member)
		if (!is_scalar(member))
			return false;
	return true;
}

void copy_keys(json_t *to, const json_t *from, const char *const keys[])
{
	for (; *keys; keys++) {
		json_t *value = json_object_get(from, *keys);

		if (value && is_flat(value))
			json_object_set_new(to, *keys, json_deep_copy(value));
	}
}

json_t *object_at(json_t *parent, const char *key)
{
	if (!json_is_object(json_object_get(parent, key)))
		bytes_put(parent, key, json_object());
	return json_object_get(parent, key);
}

void check_expiry(const struct setup *setup, time_t expiry)
{
	const char *name = setup->agent->name;
	const char *then = setup->token_placeholder ? "and this run goes on with the new one"
						    : "and start again";
	time_t now = time(NULL);

	if (expiry > 0 && expiry <= now)
		warning("%s's login has expired, and cannot be renewed inside; run %s once on the "
			"host, %s",
			name, name, then);
	else if (expiry > now && expiry - now < SOON)
		warning("%s's login expires in %d minutes, and cannot be renewed inside; when it "
			"does, run %s once on the host, %s",
			name, (int)((expiry - now + MINUTE - 1) / MINUTE), name, then);
}
