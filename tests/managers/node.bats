#!/usr/bin/env bats
# npm, pnpm, Yarn and Bun install from the user's registry, under the user's safety settings.
load ../e2e/lib/common
load ../e2e/lib/world
load managers

# Version 1.1.0 has only just come out.
publish() {
	local version

	cd "$BATS_FILE_TMPDIR" || return
	for version in 1.0.0 1.1.0; do
		put package/package.json "{\"name\": \"tiny\", \"version\": \"$version\"}"
		tar -czf "$WORLD/www/tiny-$version.tgz" package
		jq --arg sum "sha512-$(openssl dgst -sha512 -binary "$WORLD/www/tiny-$version.tgz" | base64 -w0)" \
			'{(.version): (. + {dist: {tarball: "http://a.test/tiny-\(.version).tgz", integrity: $sum}})}' \
			package/package.json
	done | jq -s '{name: "tiny", "dist-tags": {latest: "1.1.0"}, versions: add,
		time: {"1.0.0": "2020-01-01T00:00:00Z", "1.1.0": (now | todate)}}' >"$WORLD/www/tiny"
}

project() {
	put package.json '{"name": "app", "dependencies": {"tiny": "^1.0.0"},' \
		'"scripts": {"postinstall": "touch ran"}}'
}

RESULT='jq -r .version node_modules/tiny/package.json; ls ran 2>/dev/null || echo no script'

@test "npm: the registry, ignore-scripts and before, but not the token" {
	need npm
	project
	put ~/.npmrc registry=http://a.test/ ignore-scripts=true before=2021-01-01 audit=false \
		update-notifier=false "//a.test/:_authToken=$TOKEN"
	like_the_host @node "npm install >&2; $RESULT" $'1.0.0\nno script'
	grep -q "$TOKEN" "$WORLD/internet.log"
}

@test "npm: a variable beats the project's file, and a secret logs in" {
	need npm
	project
	put .npmrc ignore-scripts=false
	put ~/.npmrc registry=https://registry.invalid/ audit=false update-notifier=false \
		'//a.test/:_authToken=${NPM_TOKEN}'
	export NPM_CONFIG_IGNORE_SCRIPTS=true npm_config_registry=http://a.test/ NPM_TOKEN=granted
	profile token 'environ.inherit.NPM_TOKEN = true'
	run inside @node,token "npm install >/dev/null; $RESULT"
	assert_output $'1.1.0\nno script'
	grep -qi 'authorization: Bearer granted' "$WORLD/internet.log"
}

@test "pnpm: its settings, and the host's node_modules is accepted" {
	need pnpm
	project
	put ~/.npmrc registry=http://a.test/
	put ~/.config/pnpm/auth.ini "//a.test/:_authToken=$TOKEN"
	put ~/.config/pnpm/config.yaml 'ignoreScripts: true' 'minimumReleaseAge: 10080' 'updateNotifier: false'
	like_the_host @node "pnpm install >&2; $RESULT" $'1.0.0\nno script'
	run inside @node 'pnpm remove tiny; ls -A'
	assert_success
	refute_contains .pnpm-store
}

@test "Yarn 1: the registry and ignore-scripts" {
	need yarn
	project
	put ~/.yarnrc '# yarn lockfile v1' 'registry "http://a.test/"' '--install.ignore-scripts true' \
		'disable-self-update-check true' 'lastUpdateCheck 1'
	like_the_host @node "yarn install >&2; $RESULT" $'1.1.0\nno script'
}

@test "Yarn 4: the registry, the age gate and the linker" {
	need yarn4
	put package.json '{"name": "app", "dependencies": {"tiny": "^1.0.0"}}'
	put ~/.yarnrc.yml 'npmRegistryServer: "http://a.test"' 'unsafeHttpWhitelist:' '  - a.test' \
		'npmMinimalAgeGate: 7d' 'nodeLinker: node-modules # not pnp' 'enableTelemetry: false' \
		'enableImmutableInstalls: false' 'npmAlwaysAuth: true' "npmAuthToken: $TOKEN"
	like_the_host @node "yarn4 install >&2; $RESULT" $'1.0.0\nno script'
	grep -q "$TOKEN" "$WORLD/internet.log"
}

@test "Bun: the registry, the release age and ignoreScripts" {
	need bun
	project
	put ~/.config/.bunfig.toml '[install]' "registry = { url = 'http://a.test/', token = '$TOKEN' }" \
		'minimumReleaseAge = 604800' 'ignoreScripts = true'
	like_the_host @node "bun install >&2; $RESULT" $'1.0.0\nno script'
	grep -q "$TOKEN" "$WORLD/internet.log"
}
