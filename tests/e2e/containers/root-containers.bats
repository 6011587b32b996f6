#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common

setup() {
	common_setup
	((EUID == 0)) || skip "needs root"
}

# Runs a command that sees ./subuid and ./subgid in /etc.
with_own_ranges() {
	unshare --mount sh -c \
		'mount --bind subuid /etc/subuid && mount --bind subgid /etc/subgid && exec "$@"' - "$@"
}

@test "under sudo, fix subuid gives the caller the first range that is nobody else's" {
	[[ $(awk '{ print $3 }' /proc/self/uid_map) == 4294967295 ]] || skip "needs all ids"
	printf 'ann:100000:65536\nbob:200000:65536\n' >subuid
	: >subgid
	run with_own_ranges env SUDO_USER=tester snugc fix subuid -w
	assert_success
	assert_equal "$(tail -qn 1 subuid subgid)" $'tester:265536:65536\ntester:100000:65536'
}

@test "root gets no container engine" {
	[[ $(stat -c %u /proc) == 0 ]] || skip "needs the machine's own root"
	run snug -p @podman-socket . -- true
	assert_status 125
	assert_contains 'cannot be enforced for root: a container engine'
}
