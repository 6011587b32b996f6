/* pip, uv and Python itself. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/util/json.h"

#define NAMED_PIP_CONF "/snug/pip.conf"
#define NAMED_UV_TOML "/snug/uv.toml"

/* Each long option of pip's is a key too. */
static const struct table pip = {
	.places = "build-constraint constraint extra-index-url find-links index index-url "
		  "pypi-url requirement",
	.secret = "client-cert keyring-provider",
	.carried =
		/* What may be installed, and what may run. */
	"all-releases break-system-packages check-build-dependencies dry-run "
	"ignore-requires-python no-binary no-build-isolation no-deps no-index "
	"no-require-hashes only-binary only-deps only-final pre prefer-binary "
	"require-hashes require-venv require-virtualenv trusted-host uploaded-prior-to "
	/* What is installed, and how. */
	"abi compile exists-action force-reinstall ignore-installed implementation "
	"no-cache-dir no-clean no-compile platform python-version upgrade upgrade-strategy "
	"use-deprecated use-feature use-pep517 user "
	/* Patience and output. */
	"default-timeout disable-pip-version-check format no-color no-input no-warn-* "
	"progress-bar quiet resume-retries retries root-user-action timeout verbose",
	.trust = "cert",
	.network = "no-proxy-env proxy",
	.announced = "config-settings prefix python root src target",
	.sections = "*",
};

/* pip reads no file at all if this variable names /dev/null, and not the user's if it names one. */
static void name_pip_conf(struct sifter *sifter, json_t *settings)
{
	const char *named = getenv("PIP_CONFIG_FILE");

	if (named && strcmp(named, "/dev/null") == 0) {
		service_give_variable(sifter->service, "PIP_CONFIG_FILE", named);
	} else if (named && has_settings(named)) {
		service_give_variable(sifter->service, "PIP_CONFIG_FILE", NAMED_PIP_CONF);
		json_object_update_missing_new(settings, json_pack("{s{}}", "global"));
	}
}

/* The variables of the interpreter, as in python(1), and of pytest. */
static const struct table python = {
	.places = "python-home python-path python-user-base",
	.carried = "pytest-addopts pytest-disable-plugin-autoload pytest-plugins "
		   "python-asyncio-debug python-coerce-c-locale python-colors python-cpu-count "
		   "python-dev-mode python-dont-write-bytecode python-fault-handler python-gil "
		   "python-hash-seed python-int-max-str-digits python-io-encoding python-jit "
		   "python-malloc python-no-debug-ranges python-no-user-site python-optimize "
		   "python-plat-lib-dir python-pycache-prefix python-safe-path python-tracemalloc "
		   "python-unbuffered python-utf8 python-warn*",
	.announced = "python-breakpoint python-inspect",
};

static const struct source pip_sources[] = {
	{ &pip, "/etc/pip.conf", NULL, &ini_format, .variables = "PIP_" },
	{ &pip, "/etc/xdg/pip/pip.conf", .format = &ini_format },
	{ &pip, "{home}/.pip/pip.conf", .format = &ini_format },
	{ &pip, "{home}/.config/pip/pip.conf", "$XDG_CONFIG_HOME/pip/pip.conf",
	  .format = &ini_format },
	{ &pip, NAMED_PIP_CONF, "$PIP_CONFIG_FILE", &ini_format, .complete = name_pip_conf,
	  .always = true },
	{ &python, .variables = "PY" },
	{ 0 },
};

const struct tool pip_tool = { "pip", pip_sources, "python python3 pip",
			       .network_files = "{home}/.condarc" };

/* A variable's name may be the singular of its key's. */
static const struct table uv = {
	.places = "*-mirror astral-mirror-url build-constraint check-url constraint default-index "
		  "exclude extra-index-url find-links index index-url index.publish-url index.url "
		  "override publish-check-url publish-url python-downloads-json-url",
	.secret = "keyring-provider",
	.carried =
		/* What may be installed, and what may run. */
	"allow-insecure-host audit.* break-system-packages exclude-newer* frozen "
	"index-strategy index.authenticate index.cache-control.* index.default "
	"index.exclude-newer index.explicit index.format index.ignore-error-codes "
	"index.name insecure-host locked malware-check managed-python no-binary* no-build* "
	"no-deps no-index no-managed-python no-sources* no-sync no-verify-hashes offline "
	"only-binary python-downloads python-preference require-hashes required-version "
	"strict verify-hashes "
	/* What is installed, and how it is recorded. */
	"add-bounds all-extras allow-empty-requirements annotation-style compile-bytecode "
	"custom-compile-command dependency-metadata.* dev emit-* extra "
	"extra-build-dependencies.* fork-strategy generate-hashes git-lfs group isolated "
	"link-mode no-annotate no-cache no-config no-default-groups no-dev no-editable "
	"no-emit-package no-env-file no-extra no-group no-header no-install* no-strip-* "
	"no-system-config prerelease* preview* publish-index python python-platform "
	"python-version reinstall* resolution system system-python torch-backend "
	"trusted-publishing universal upgrade* venv-* "
	/* Trust, patience and output. */
	"concurrent-* http-retries http-timeout native-tls no-progress system-certs",
	.network = "*proxy",
	.announced = "config-settings* env-file extra-build-variables.* output-file prefix project "
		     "project-environment target working-dir*",
	.sections = "pip",
};

/* The file that this variable names replaces all others, even if nothing is left of it. */
static void name_uv_toml(struct sifter *sifter, json_t *settings)
{
	service_give_variable(sifter->service, "UV_CONFIG_FILE",
			      json_object_size(settings) > 0 ? NAMED_UV_TOML : "/dev/null");
}

static const struct source uv_sources[] = {
	{ &uv, "/etc/uv/uv.toml", "/etc/xdg/uv/uv.toml", &toml_format, .variables = "UV_" },
	{ &uv, "{home}/.config/uv/uv.toml", "$XDG_CONFIG_HOME/uv/uv.toml", .format = &toml_format },
	{ &uv, NAMED_UV_TOML, "$UV_CONFIG_FILE", &toml_format, .complete = name_uv_toml },
	{ 0 },
};

const struct tool uv_tool = { "uv", uv_sources, "uv", .in_parents = "uv.toml" };
