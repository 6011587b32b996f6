/* package_managers: the files and variables that a helper may fill at launch. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/features/packages/packages.h"
#include "compiler/features/settings/settings.h"
#include "compiler/lower/tools.h"

#define SERVICE "packages"

/* executor/helpers/packages/tools/ says what goes into each. */
static const struct manager {
	const char *name;
	const char *files[5], *variables[5];
} managers[] = {
	{ "npm",
	  { "{home}/.npmrc", "/snug/npmrc" },
	  { "npm_config_*", "NPM_CONFIG_*", "COREPACK_*", "NODE_OPTIONS*", "NODE_PATH*" } },
	{ "pnpm",
	  { "{home}/.config/pnpm/auth.ini", "{home}/.config/pnpm/config.yaml",
	    "{home}/.config/pnpm/rc" },
	  { "pnpm_config_*", "PNPM_CONFIG_*" } },
	{ "yarn", { "{home}/.yarnrc", "{home}/.yarnrc.yml" }, { "YARN_*" } },
	{ "bun", { "{home}/.bunfig.toml" }, { "BUN_CONFIG_*" } },
	{ "pip",
	  { "/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/snug/pip.conf",
	    "{home}/.config/pip/pip.conf", "{home}/.pip/pip.conf" },
	  { "PIP_*", "PY*" } },
	{ "uv", { "/etc/uv/uv.toml", "/snug/uv.toml", "{home}/.config/uv/uv.toml" }, { "UV_*" } },
	{ "cargo", { "{home}/.cargo/config.toml" }, { "CARGO_*", "RUST*" } },
	{ "go", { "{home}/.config/go/env" }, { "GO*", "CGO_*" } },
	{ "maven",
	  { "/etc/maven/settings.xml", "{home}/.m2/settings.xml" },
	  { "MAVEN_*", "JAVA_*", "JDK_JAVA_OPTIONS" } },
	{ "gradle",
	  { "{home}/.gradle/gradle.properties" },
	  { "GRADLE_*", "ORG_GRADLE_PROJECT_*" } },
};

/* Where a profile shows the host's file, or hides it, that stands. */
static void add_file(struct compiler *c, const char *at, const struct setting *asked)
{
	const struct grant *around = grant_deciding(c, at);

	if (!around || grant_is(around, "tmpfs") || grant_is(around, "dir"))
		generated_file(c, at, SERVICE, asked->from, asked->at);
}

/* fnm puts a link on PATH for each shell, and keeps those links in the runtime directory. */
static void add_fnm_links(struct compiler *c, const struct setting *asked)
{
	const char *runtime = c->request.portable ? NULL : getenv("XDG_RUNTIME_DIR");
	const char *real = runtime && runtime[0] == '/' ? real_path(c, runtime) : NULL;
	const char *links = real ? arena_format(&c->arena, "%s/fnm_multishells", real) : NULL;

	if (links && access(links, F_OK) == 0)
		grant_setting(c, asked,
			      (struct grant){ "ro", template_for(c, links), .optional = true });
}

/* Returns the profiles that have a say in it. */
static json_t *lower_manager(struct compiler *c, const struct manager *manager,
			     const struct setting *asked, json_t *config)
{
	json_t *choices = json_object();

	for (size_t i = 0; i < ARRAY_LEN(manager->files) && manager->files[i]; i++)
		add_file(c, manager->files[i], asked);
	for (size_t i = 0; i < ARRAY_LEN(manager->variables) && manager->variables[i]; i++)
		variable_add(c, manager->variables[i], json_pack("{ss}", "service", SERVICE),
			     asked->from, true);
	json_object_set_new(config, manager->name, choices);
	return from_union(asked->from, add_setting_choices(c, manager->name, choices));
}

void lower_packages(struct compiler *c)
{
	const struct setting *npm = setting_with(c, "package_managers", "npm");
	json_t *config = json_object(), *from = NULL;

	for (size_t i = 0; i < ARRAY_LEN(managers); i++) {
		const struct setting *asked = setting_with(c, "package_managers", managers[i].name);

		if (asked)
			from = from_union(from, lower_manager(c, &managers[i], asked, config));
	}
	if (!c->request.portable)
		announce_cut_search_paths(c);
	if (npm)
		add_fnm_links(c, npm);
	if (from)
		plan_add(c, "services", json_pack("{ss so}", "helper", SERVICE, "config", config),
			 from);
}
