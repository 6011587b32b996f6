/* npm, pnpm, Yarn and Bun. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define GLOBAL_NPMRC "/snug/npmrc"

/* All four read .npmrc, and pnpm has kept npm's names in its own files. */
static const struct table npmrc = {
	.places =
		"registry @*:registry registries.default registries.@* named-registries.* disturl node-mirror* "
		"node-download-mirrors.*",
	.secret = "*cert *certfile otp *.*auth *.*password *.*auth-token",
	.carried =
		/* What may be installed, and what may run. */
	"allow-builds.* allow-directory allow-file allow-git allow-remote allow-scripts "
	"allow-scripts-pin audit audit-level before block-exotic-subdeps "
	"dangerously-allow-all-builds dangerously-allow-all-scripts dry-run "
	"enable-pre-post-scripts engine-strict frozen-lockfile ignore-dep-scripts "
	"ignore-pnpmfile ignore-scripts ignored-built-dependencies min-release-age* "
	"minimum-release-age* never-built-dependencies offline only-built-dependencies "
	"package-manager-strict* pm-on-fail strict-allow-scripts strict-dep-builds "
	"strict-peer-dep* strict-ssl strict-store-pkg-content-check trust-lockfile "
	"trust-policy* verify-deps-before-run verify-store-integrity "
	/* What is installed, and how it is recorded. */
	"also auto-install-peers bin-links cpu dedupe-* dev force foreground-scripts "
	"format-package-lock global-style hoist hoist-pattern if-present include "
	"install-links install-strategy legacy-bundling legacy-peer-deps libc "
	"link-workspace-packages lockfile lockfile-include-tarball-url lockfile-version "
	"manage-package-manager-versions node-linker node-version omit "
	"omit-lockfile-registry-resolved only optional os package-import-method package-lock "
	"prefer-dedupe prefer-frozen-lockfile prefer-offline prefer-online prefix production "
	"public-hoist-pattern rebuild-bundle registries.* replace-registry-host "
	"resolution-mode save "
	"save-bundle save-dev save-exact save-optional save-peer save-prefix save-prod "
	"save-workspace-protocol shamefully-hoist shell-emulator shrinkwrap "
	"side-effects-cache* store-dir supported-architectures.* tag umask "
	"enable-global-virtual-store virtual-store-dir* "
	/* Making and publishing a package. */
	"access allow-same-version commit-hooks git-checks git-tag-version init-author-email "
	"init-author-name init-author-url init-license init-private init-type init-version "
	"message preid provenance publish-branch scope sign-git-commit sign-git-tag "
	"tag-version-prefix "
	/* Patience and output. */
	"color fetch-retr* fetch-timeout fund loglevel maxsockets network-concurrency "
	"progress unicode update-notifier yes",
	.trust = "cafile",
	.network = "ca *:ca *:cafile http-proxy https-proxy local-address proxy *mirror "
		   "*binary-host* *binary-site",
	.announced = "git global-pnpmfile node-options onload-script pnpmfile python script-shell "
		     "shell use-node-version",
};

/* npm's global file lies in the prefix of the Node that runs it. Distributions move it to /etc. */
static void find_global(json_t *variables)
{
	AUTO_FREE char *node = program_on_host(variable(variables, "target"), "node");
	AUTO_FREE char *prefix = node ? realpath(node, NULL) : NULL;
	AUTO_FREE char *file = NULL;

	for (int up = 0; up < 2 && prefix && strrchr(prefix, '/'); up++)
		*strrchr(prefix, '/') = '\0';
	file = format("%s/etc/npmrc", prefix ? prefix : "");
	bind_variable(variables, "global",
		      path_within(file, "/usr/etc") && access(file, F_OK) < 0 ? "/etc/npmrc"
									      : file);
}

/* Nothing can be put into that prefix. */
static void point_to_global(struct sifter *sifter, json_t *settings)
{
	if (json_object_size(settings) > 0)
		service_give_variable(sifter->service, "npm_config_globalconfig", GLOBAL_NPMRC);
}

static const struct table corepack = {
	.places = "npm-registry",
	.carried = "default-to-latest enable-* integrity-keys",
};

static const struct table runtime = { .places = "node-path", .announced = "node-options" };

static const struct source npm_sources[] = {
	{ &npmrc, "{home}/.npmrc", "$npm_config_userconfig $NPM_CONFIG_USERCONFIG", &npmrc_format,
	  .variables = "npm_config_ NPM_CONFIG_" },
	{ &npmrc, GLOBAL_NPMRC, "$npm_config_globalconfig $NPM_CONFIG_GLOBALCONFIG {global}",
	  &npmrc_format, .complete = point_to_global },
	{ &corepack, .variables = "COREPACK_" },
	{ &runtime, .variables = "NODE_OPTIONS NODE_PATH" },
	{ 0 },
};

const struct tool npm_tool = { "npm", npm_sources, "node npm", .prepare = find_global };

/*
 * No hard link leads from the sandbox's home into the project, so pnpm would make a store in the
 * project, and then refuse a node_modules that the host has filled from its own.
 */
static void name_store(const struct sifter *sifter, json_t *settings, const char *key)
{
	const char *home = getenv("PNPM_HOME"), *data = getenv("XDG_DATA_HOME");
	AUTO_FREE char *store = NULL;

	if (home && home[0] == '/')
		store = format("%s/store", home);
	else if (data && data[0] == '/')
		store = format("%s/pnpm/store", data);
	else
		store = expand(sifter->service->variables, "{home}/.local/share/pnpm/store");
	if (!member(settings, key) &&
	    path_within(store, variable(sifter->service->variables, "home")))
		json_object_set_new(settings, key, json_string(store));
}

static void complete_yaml(struct sifter *sifter, json_t *settings)
{
	name_store(sifter, settings, "storeDir");
}

static void complete_rc(struct sifter *sifter, json_t *settings)
{
	name_store(sifter, settings, "store-dir");
}

/* Before version 11, pnpm kept its settings in rc. */
static const struct source pnpm_sources[] = {
	{ &npmrc, "{home}/.config/pnpm/config.yaml",
	  "$PNPM_CONFIG_HOME/config.yaml $XDG_CONFIG_HOME/pnpm/config.yaml", &yaml_format,
	  .variables = "pnpm_config_ PNPM_CONFIG_", .complete = complete_yaml, .always = true },
	{ &npmrc, "{home}/.config/pnpm/auth.ini",
	  "$PNPM_CONFIG_HOME/auth.ini $XDG_CONFIG_HOME/pnpm/auth.ini", .format = &npmrc_format },
	{ &npmrc, "{home}/.config/pnpm/rc", "$XDG_CONFIG_HOME/pnpm/rc", &npmrc_format,
	  .complete = complete_rc, .always = true },
	{ 0 },
};

const struct tool pnpm_tool = { "pnpm", pnpm_sources, .programs = "pnpm" };

/* Yarn 1 also takes a command's options from its file: "--install.frozen-lockfile true". */
static const struct table yarnrc = {
	.places =
		"registry @*:registry npm-audit-registry npm-publish-registry npm-registry-server "
		"npm-scopes.*.npm-audit-registry npm-scopes.*.npm-publish-registry "
		"npm-scopes.*.npm-registry-server yarn-offline-mirror",
	.secret = "*cert-file-path",
	.carried =
		/* Yarn 1 */
	"*check-files *exact *frozen-lockfile *ignore-engines *ignore-optional "
	"*ignore-platform *ignore-scripts *no-lockfile *offline *production *pure-lockfile "
	"disable-self-update-check init-author-email init-author-name init-author-url "
	"init-license init-version network-timeout save-prefix strict-ssl version-* "
	"yarn-offline-mirror-pruning "
	/* Later ones */
	"approved-git-repositories checksum-behavior compression-level default-protocol "
	"default-semver-range-prefix enable-colors enable-constraints-checks "
	"enable-global-cache enable-hardened-mode enable-immutable-* enable-inline-builds "
	"enable-mirror enable-network enable-offline-mode enable-progress-bars enable-scripts "
	"enable-strict-* enable-telemetry enable-transparent-workspaces http-retry "
	"http-timeout ignore-path immutable-patterns init-scope network-concurrency "
	"network-settings.*.enable-network nm-* node-linker npm-audit-exclude-packages "
	"npm-audit-ignore-advisories *npm-minimal-age-gate npm-preapproved-packages "
	"npm-publish-access npm-publish-provenance package-extensions.* pnp-enable-* "
	"pnp-fallback-mode pnp-ignore-patterns pnp-mode prefer-reuse "
	"supported-architectures.* unsafe-http-whitelist",
	.trust = "*ca-file-path cafile",
	.network = "*proxy",
	.announced = "env* inject-environment-files plugins* rc-filename script-shell yarn-path",
};

static const struct source yarn_sources[] = {
	{ &yarnrc, "{home}/.yarnrc.yml", .format = &yaml_format, .variables = "YARN_" },
	{ &yarnrc, "{home}/.yarnrc", .format = &yarnrc_format },
	{ 0 },
};

const struct tool yarn_tool = { "yarn", yarn_sources, "yarn", .in_parents = ".yarnrc.yml" };

/* A scope is a URL, or a table with a URL and a login. */
static const struct table bunfig = {
	.places = "registry install.registry install.registry.url install.scopes.*.url",
	.secret = "install.scopes.*.*auth* install.scopes.*.password install.scopes.*.token "
		  "install.scopes.*.username",
	.carried = "install.auto install.concurrent-scripts install.dev install.dry-run "
		   "install.exact install.frozen-lockfile install.hoist* install.ignore-scripts "
		   "install.link-workspace-packages install.linker install.lockfile.* "
		   "install.minimum-release-age* install.offline install.optional install.peer "
		   "install.prefer install.production install.public-hoist-pattern "
		   "install.save-text-lockfile install.scopes.* env log-level run.* telemetry",
	.trust = "install.cafile",
	.network = "install.ca",
	.announced = "install.security.* preload test.preload",
};

static const struct source bun_sources[] = {
	{ &bunfig, "{home}/.bunfig.toml", "$XDG_CONFIG_HOME/.bunfig.toml", &toml_format,
	  .variables = "BUN_CONFIG_" },
	{ 0 },
};

const struct tool bun_tool = { "bun", bun_sources, .programs = "bun" };
