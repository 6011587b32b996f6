/* cargo and rustup. */
#include "executor/helpers/packages/packages.h"

static const struct table cargo = {
	.places = "patch.*.git patch.*.path paths registries.*.index registry.index "
		  "source.*.directory source.*.git source.*.local-registry source.*.registry",
	.secret = "credential-alias.* *credential-provider* registries.*.secret-key "
		  "registries.*.token",
	.carried = "alias.* build.dep-info-basedir build.incremental build.jobs build.rustdocflags "
		   "build.rustflags build.target build.warnings cache.* cargo-new.* "
		   "encoded-rustdocflags encoded-rustflags future-incompat-report.* "
		   "http.check-revoke http.low-speed-limit http.multiplexing http.ssl-version* "
		   "http.timeout incremental net.* patch.* profile.* registries.*.protocol "
		   "registry.default resolver.* source.* target.*.rustdocflags target.*.rustflags "
		   "term.* unstable.*",
	.trust = "http.cainfo",
	.network = "http.proxy*",
	.announced =
		"build.build-dir build.rustc* build.rustdoc build.target-dir doc.browser env.* "
		"include* install.root target.*",
};

static const struct table rustup = {
	.places = "rustup-dist-server rustup-update-root",
	.carried = "rust-log rust-min-stack rust-test-* rustc-bootstrap rustdocflags "
		   "rustup-auto-install",
	.announced = "rustc rustc-*wrapper rustdoc rustfmt",
};

static const struct source cargo_sources[] = {
	{ &cargo, "{home}/.cargo/config.toml", "$CARGO_HOME/config.toml {home}/.cargo/config",
	  &toml_format, .variables = "CARGO_" },
	{ &rustup, .variables = "RUST" },
	{ 0 },
};

const struct tool cargo_tool = { "cargo", cargo_sources, "cargo rustc",
				 .in_parents = ".cargo/config.toml" };
