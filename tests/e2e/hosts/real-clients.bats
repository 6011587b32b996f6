#!/usr/bin/env bats
# Real programs under a list of hosts, with no settings of their own.

load ../lib/common
load ../lib/world
load ../lib/gateway

@test "Node's fetch reaches a listed name" {
	need node
	allow a.test
	run listed env NODE_EXTRA_CA_CERTS=ca.pem node -e \
		'fetch("https://a.test/").then(r => r.text()).then(console.log)'
	assert_output "hello from 203.0.113.10 443"
}

@test "git ls-remote over ssh reaches a listed name, by the line that was printed" {
	need sshd ssh
	ssh-keygen -q -t ed25519 -N '' -f key
	git init -q -b main remote
	git -C remote -c user.name=T -c user.email=t@a.test commit -q --allow-empty -m one
	world serve internet 22 "$(command -v sshd)" -D -e -f /dev/null -h "$PWD/key" \
		-o "AuthorizedKeysFile=$PWD/key.pub" -o StrictModes=no -o PidFile=none
	command=(git -c core.sshCommand='ssh -i key -o StrictHostKeyChecking=no' ls-remote "a.test:$PWD/remote")

	allow a.test
	run listed "${command[@]}"
	assert_failure
	profile list "$(grep -o 'allow_hosts = .*' <<<"$output")"
	run listed "${command[@]}"
	assert_success
	assert_contains refs/heads/main
}

@test "npm install fails, names its registry, and works with that line" {
	need npm
	mkdir package
	echo '{"name": "tiny", "version": "1.0.0"}' | tee package/package.json >manifest
	echo 'module.exports = 42' >package/index.js
	tar -czf "$WORLD/www/tiny.tgz" package
	jq '{name, "dist-tags": {latest: .version},
		versions: {(.version): (. + {dist: {tarball: "https://registry.a.test/tiny.tgz"}})}}' \
		manifest >"$WORLD/www/tiny"
	echo '{}' >package.json
	printf '%s\n' registry=https://registry.a.test/ cafile=ca.pem fetch-retries=0 audit=false \
		update-notifier=false >.npmrc

	allow
	run listed npm install tiny
	assert_failure
	assert_contains 'allow_hosts = ["registry.a.test"]'
	profile list "$(grep -o 'allow_hosts = .*' <<<"$output")"
	run listed npm install tiny
	assert_success
	assert_equal "$(node -p 'require("tiny")')" 42
}

@test "learn suggests the names that a command was refused" {
	allow a.test
	run world host snugc learn -p list . -- curl -s http://a.test/ http://b.test/
	assert_contains 'allow_hosts = ["b.test"]' '[profile.'
	not_logged internet 203.0.113.11
}

@test "@github reaches GitHub's names and no other" {
	world name github.com 203.0.113.20
	world name raw.githubusercontent.com 203.0.113.21
	run world host snug -p @github . -- curl -s --cacert ca.pem https://github.com/ \
		https://raw.githubusercontent.com/ https://a.test/
	assert_contains "203.0.113.20 443" "203.0.113.21 443" "refused a.test"
	not_logged internet 203.0.113.10
}
