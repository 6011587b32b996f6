/* Settings whose value is a path. It may lead nowhere in the sandbox, and git would not say so. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gitconfig/gitconfig.h"
#include "executor/lib/host/grant_command.h"
#include "executor/lib/host/hidden.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_COPY ((size_t)1 << 20)

static const struct path_key {
	const char *key;
	const char *copy; /* the plan's file that takes the content, if there is one */
} path_keys[] = {
	{ "core.excludesfile", "/snug/git/ignore" },
	{ "core.attributesfile", "/snug/git/attributes" },
	{ "commit.template", "/snug/git/message" },
	{ "core.hookspath", NULL },
	{ "init.templatedir", NULL },
	{ "blame.ignorerevsfile", NULL },
	{ "diff.orderfile", NULL },
	{ "fetch.fsck.skiplist", NULL },
	{ "format.signaturefile", NULL },
	{ "fsck.skiplist", NULL },
	{ "mailmap.file", NULL },
	{ "receive.fsck.skiplist", NULL },
};

static const struct path_key *find_key(const char *key)
{
	for (size_t i = 0; i < ARRAY_LEN(path_keys); i++)
		if (strcmp(path_keys[i].key, key) == 0)
			return &path_keys[i];
	return NULL;
}

bool names_path(const char *key)
{
	return find_key(key) != NULL;
}

/* The mount that decides what is at `path`. If none does, that is an empty directory's. */
static struct mount_entry deciding_mount(const struct service *service, const char *path)
{
	struct mount_entry deciding = { .kind = KIND_TMPFS };
	size_t deepest = 0;
	json_t *entry;

	FOR_EACH (entry, member(service->plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);
		AUTO_FREE char *at = expand(service->variables, mount.at);
		AUTO_FREE char *real = realpath(at, NULL);
		const char *rest = path_within(path, at);

		if (!rest && real)
			rest = path_within(path, real);
		if (!rest || mount.kind == KIND_PIN || mount.kind == KIND_PROTECT ||
		    (size_t)(rest - path) < deepest)
			continue;
		deepest = (size_t)(rest - path);
		deciding = mount;
	}
	return deciding;
}

/* Whether the sandbox has the host's file of that name. */
static bool plan_shows(const struct service *service, const char *path)
{
	struct mount_entry mount = deciding_mount(service, path);

	return kind_shows_host(mount.kind) && !mount.source;
}

static bool is_hidden(const struct service *service, const char *path)
{
	return path[0] == '/' && access(path, F_OK) == 0 &&
	       plan_hides(service->plan, service->variables, path, HIDDEN_BY_ANYONE);
}

/* The path that a profile would have to grant for `path` to lead to the same file; or NULL. */
static char *missing_part(const struct service *service, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	if (!real || strcmp(real, "/dev/null") == 0)
		return NULL;
	if (!plan_shows(service, path))
		return format("%s", path);
	return plan_shows(service, real) ? NULL : format("%s", real);
}

/* git skips a hook that is a link to nothing, so a directory's entries count too. */
static char *first_missing(const struct service *service, const char *path)
{
	AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = directory < 0 ? NULL : directory_entries(directory);
	char *missing = missing_part(service, path);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused) {
		AUTO_FREE char *inner = format("%s/%s", path, name);

		if (!missing)
			missing = missing_part(service, inner);
	}
	return missing;
}

/* Gives the file's text to the sandbox as `copy`. Returns why not, or NULL. */
static const char *copy_file(struct service *service, const char *origin, const char *path,
			     const char *copy)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *content = NULL;
	json_auto_t *checked = NULL;

	/* Whoever can write the config that names it could name any file of the user's. */
	if (path_passes_through(service->writable, origin))
		return path_refusal();
	if (real && lies_in_secret_store(service->variables, real))
		return "it lies in a store of secrets";
	content = host_file_read(service->writable, path, MAX_COPY);
	if (!content)
		return host_file_error();
	checked = json_string(content);
	if (!checked)
		return "it is not UTF-8";
	service_give_file(service, copy, content);
	return NULL;
}

void carry_path(struct output *output, const json_t *entry)
{
	const char *key = text(entry, "key"), *value = text(entry, "value");
	const char *copy = find_key(key)->copy, *refusal = NULL;
	const char *home = variable(output->service->variables, "home");
	AUTO_FREE char *path =
		after(value, "~/") ? format("%s%s", home, value + 1) : format("%s", value);
	/* A relative path is the repository's. */
	AUTO_FREE char *missing = path[0] == '/' ? first_missing(output->service, path) : NULL;

	if (copy && is_hidden(output->service, path)) {
		write_entry(&output->text, key, copy);
		warning("git goes without %s, your %s: a profile hides it; to silence this, put "
			"\"git:%s\" in settings.omit",
			path, key, key);
		return;
	}
	if (missing && copy)
		refusal = copy_file(output->service, text(entry, "origin"), path, copy);
	write_entry(&output->text, key, missing && copy && !refusal ? copy : value);
	if (refusal)
		warning("git goes without %s, your %s: %s; or else grant it with `ro`", path, key,
			refusal);
	else if (missing && !copy)
		warning("git goes without %s, of your %s; grant it with `ro`, or put \"git:%s\" in "
			"settings.omit",
			missing, key, key);
	if (refusal || (missing && !copy))
		offer_reading(grant_site_of(output->service->plan, output->service->variables),
			      refusal ? path : missing);
}
