#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/stores.h"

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

char *read_text(const struct setup *setup, const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	char *text = host_file_read(setup->service->writable, path, MAX_FILE);

	if (!text && errno != ENOENT && errno != ENOTDIR)
		warning("%s starts without %s: %s", setup->agent->name, path, host_file_error());
	if (text && is_link_to_secrets(setup, path)) {
		warning("%s starts without %s: it is a link that leads to a store of secrets; find "
			"out who made it",
			setup->agent->name, path);
		free(text);
		return NULL;
	}
	return text;
}

json_t *read_json(const struct setup *setup, const char *directory, const char *name)
{
	AUTO_FREE char *text = read_text(setup, directory, name);
	json_error_t error;
	json_t *value = text ? json_loads(text, JSON_ALLOW_NUL, &error) : NULL;

	/* The parser's own message would quote the file. */
	if (text && !value)
		warning("%s starts without %s/%s: it is not JSON; correct line %d",
			setup->agent->name, directory, name, error.line);
	return value;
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

void check_expiry(const struct setup *setup, time_t expiry)
{
	const char *name = setup->agent->name;
	time_t now = time(NULL);

	if (expiry > 0 && expiry <= now)
		warning("%s's login has expired, and cannot be renewed inside; run %s once on the "
			"host, and start again",
			name, name);
	else if (expiry > now && expiry - now < SOON)
		warning("%s's login expires in %d minutes, and cannot be renewed inside; when it "
			"does, run %s once on the host, and start again",
			name, (int)((expiry - now + MINUTE - 1) / MINUTE), name);
}
