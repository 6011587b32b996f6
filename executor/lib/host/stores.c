#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

const char *const secret_stores[] = {
	"{home}/.aws",
	"{home}/.azure",
	"{home}/.cargo/credentials",
	"{home}/.cargo/credentials.toml",
	"{home}/.claude.json",
	"{home}/.claude/.credentials.json",
	"{home}/.codex/auth.json",
	"{home}/.config/BraveSoftware",
	"{home}/.config/chromium",
	"{home}/.config/containers/auth.json",
	"{home}/.config/gcloud",
	"{home}/.config/gh",
	"{home}/.config/git/credentials",
	"{home}/.config/google-chrome",
	"{home}/.config/op",
	"{home}/.config/pypoetry/auth.toml",
	"{home}/.config/rclone",
	"{home}/.config/sops",
	"{home}/.docker",
	"{home}/.gem/credentials",
	"{home}/.git-credentials",
	"{home}/.gnupg",
	"{home}/.gradle/gradle.properties",
	"{home}/.kube",
	"{home}/.local/share/keyrings",
	"{home}/.local/share/kwalletd",
	"{home}/.m2/settings-security.xml",
	"{home}/.m2/settings.xml",
	"{home}/.mozilla",
	"{home}/.netrc",
	"{home}/.npmrc",
	"{home}/.password-store",
	"{home}/.pgpass",
	"{home}/.pki",
	"{home}/.pypirc",
	"{home}/.ssh",
	"{home}/.terraform.d",
	"{home}/.thunderbird",
	"{home}/.vault-token",
	"{home}/.yarnrc.yml",
	"/etc/ssl/private",
	NULL,
};

/* Each names a store, or with `usual` a directory that stands for that one. */
static const struct {
	const char *name, *usual;
} moving_variables[] = {
	{ .name = "AWS_SHARED_CREDENTIALS_FILE" },
	{ .name = "AZURE_CONFIG_DIR" },
	{ "CARGO_HOME", "{home}/.cargo" },
	{ "CLAUDE_CONFIG_DIR", "{home}/.claude" },
	{ .name = "CLOUDSDK_CONFIG" },
	{ "CODEX_HOME", "{home}/.codex" },
	{ .name = "DOCKER_CONFIG" },
	{ .name = "GH_CONFIG_DIR" },
	{ .name = "GNUPGHOME" },
	{ .name = "GOOGLE_APPLICATION_CREDENTIALS" },
	{ "GRADLE_USER_HOME", "{home}/.gradle" },
	{ .name = "KUBECONFIG" },
	{ .name = "NETRC" },
	{ .name = "PASSWORD_STORE_DIR" },
	{ .name = "REGISTRY_AUTH_FILE" },
	{ .name = "XAUTHORITY" },
	{ "XDG_CONFIG_HOME", "{home}/.config" },
	{ "XDG_DATA_HOME", "{home}/.local/share" },
};

bool moves_secret_store(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(moving_variables); i++)
		if (strcmp(moving_variables[i].name, name) == 0)
			return true;
	return false;
}

static void add_real_path(json_t *places, const char *path)
{
	AUTO_FREE char *real = path[0] == '/' ? realpath(path, NULL) : NULL;

	if (real)
		bytes_put(places, real, json_true());
}

/* A store, or a file in it, is often a link into a directory of dotfiles. */
static void add_store(json_t *places, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = directory_entries(fd);
	const char *name;
	json_t *type;

	add_real_path(places, path);
	json_object_foreach (entries, name, type) {
		AUTO_FREE char *below = format("%s/%s", path, name);

		if (json_integer_value(type) == DT_LNK)
			add_real_path(places, below);
	}
}

static void add_moved(json_t *places, const char *directory, const char *usual)
{
	if (!usual)
		bytes_put(places, directory, json_true());
	for (const char *const *store = secret_stores; usual && *store; store++) {
		const char *rest = path_within(*store, usual);
		AUTO_FREE char *path = rest ? format("%s%s", directory, rest) : NULL;

		if (path)
			bytes_put(places, path, json_true());
	}
}

json_t *named_secret_stores(const json_t *variables)
{
	json_t *places = json_object();

	for (const char *const *store = secret_stores; *store; store++) {
		AUTO_FREE char *path = expand(variables, *store);

		bytes_put(places, path, json_true());
	}
	for (size_t i = 0; i < ARRAY_LEN(moving_variables); i++) {
		const char *value = getenv(moving_variables[i].name);
		AUTO_FREE char *list = format("%s", value ? value : "");

		for (char *rest = list, *path; (path = strsep(&rest, ":"));)
			if (path[0] == '/')
				add_moved(places, path, moving_variables[i].usual);
	}
	return places;
}

json_t *real_secret_stores(const json_t *variables)
{
	json_auto_t *named = named_secret_stores(variables);
	json_t *places = json_object(), *unused;
	const char *path;

	json_object_foreach (named, path, unused)
		add_store(places, path);
	return places;
}

bool lies_in_secret_store(const json_t *variables, const char *real)
{
	json_auto_t *stores = real_secret_stores(variables);
	const char *store;
	json_t *unused;

	json_object_foreach (stores, store, unused)
		if (path_within(real, store))
			return true;
	return false;
}
