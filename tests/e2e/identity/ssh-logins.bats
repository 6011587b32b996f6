#!/usr/bin/env bats
# Logins through the filter, to real sshds in the mock network.
load ../lib/common
load ../lib/records
load ../lib/ssh
load ../lib/world

# serve NAME PORT KEY-TYPE...
serve() {
	local type keys=()

	for type in "${@:3}"; do
		ssh-keygen -q -t "$type" -N '' -f "$WORLD/$1.$type"
		keys+=(-h "$WORLD/$1.$type")
	done
	world serve internet "$2" "$(command -v sshd)" -D -e -f /dev/null -p "$2" "${keys[@]}" \
		-o "AuthorizedKeysFile=$WORLD/authorized" -o StrictModes=no -o PidFile=none
}

setup_file() {
	command -v sshd >/dev/null || return 0
	world_start
	world name git.test 203.0.113.10
	serve git 22 ed25519 ecdsa rsa
	serve other 2222 ed25519
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	need sshd pasta
	start_agent
	make_key work
	make_key home
	cat ~/.ssh/*.pub >"$WORLD/authorized"
	echo "git.test $(key_of "$WORLD/git.ed25519.pub")" >~/.ssh/known_hosts
	profile work 'identity.ssh = { host = "git.test", key = "~/.ssh/work.pub" }' \
		'identity.git = { name = "W", email = "w@example.test" }'
	profile listed 'allow_hosts = ["git.test:22", "git.test:2222"]'
}

@test "clone and push work, with @net and with an allow list" {
	git init -q --bare -b main ~/remote.git
	for network in @net listed; do
		run world host snug -p "work,$network" . -- sh -ec "
			git clone -q git.test:$HOME/remote.git $network
			git -C $network commit -q --allow-empty -m $network
			git -C $network push -q origin HEAD:main"
		assert_success
		assert_equal "$(git -C ~/remote.git log -1 --format=%s)" "$network"
	done
}

@test "a server is known by an ECDSA or an RSA key too, and by a hashed name" {
	for type in ecdsa rsa; do
		echo "git.test $(key_of "$WORLD/git.$type.pub")" >~/.ssh/known_hosts
		ssh-keygen -H -f ~/.ssh/known_hosts &>/dev/null
		run world host snug -p work,listed . -- ssh git.test echo in
		assert_output in
	done
}

@test "no login is signed for another server, which would take the key" {
	local login=(ssh -p 2222 -o BatchMode=yes -o StrictHostKeyChecking=no git.test echo welcome)

	echo "[git.test]:2222 $(key_of "$WORLD/other.ed25519.pub")" >>~/.ssh/known_hosts
	run world host snug -p work,listed . -- "${login[@]}"
	assert_status 255
	assert_contains 'agent refused' 'a login was not signed'
	assert_equal "$(told '[.signatures, .unsigned[0].for]')" '[[],"login"]'

	profile work 'identity.ssh = { host = "git.test:2222", key = "~/.ssh/work.pub" }'
	run world host snug -p work,listed . -- "${login[@]}"
	assert_output welcome
	assert_equal "$(told '.signatures[] | [.for, .host]')" '["login","[git.test]:2222"]'
}

@test "a key that the host's agent limits to that server still works" {
	ssh-add -q -H ~/.ssh/known_hosts -h git.test ~/.ssh/work
	run world host snug -p work,listed . -- ssh git.test echo in
	assert_output in
}

@test "a server to which the agent is forwarded can neither list keys nor log in" {
	local onward=(ssh -F none -o BatchMode=yes -o "UserKnownHostsFile=$HOME/.ssh/known_hosts"
		-o HostKeyAlias=git.test 203.0.113.10)

	run world host "${onward[@]}" -A "${onward[@]}" echo welcome
	assert_output welcome
	run world host snug -p work,listed . -- ssh -A git.test "ssh-add -L; ${onward[*]} echo welcome"
	assert_contains 'agent refused' 'Permission denied'
	refute_contains identity.ssh welcome
}

@test "a signing key does not log in" {
	profile work 'identity.ssh = { host = "git.test", key = "~/.ssh/work.pub" }' \
		'identity.git.signing_key = "~/.ssh/home.pub"'
	cp ~/.ssh/home.pub "$WORLD/authorized"
	world host ssh -F none -o "UserKnownHostsFile=$HOME/.ssh/known_hosts" git.test true
	run world host snug -p work,listed . -- ssh -o BatchMode=yes -i /snug/ssh/signing.pub git.test true
	assert_status 255
	assert_contains 'agent refused'
}
