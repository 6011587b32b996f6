#!/usr/bin/env bats
# Stores of format 2, and gc on other disks and accounts. A store is named for its project's path,
# so the home has to be where it was.
# shellcheck disable=SC2016
load ../lib/common

setup() {
	common_setup
	FIXTURES=$ROOT/tests/fixtures/format-2/lasting
	mkdir -p "$TEST_DIR"/homes/fixture/{project,.local/share/snug}
	mount --bind "$TEST_DIR/homes" /home
	cd /home/fixture || return
	chown -R tester: .
}

owner() {
	as tester env -u XDG_CONFIG_HOME -u XDG_STATE_HOME -u XDG_DATA_HOME HOME=/home/fixture "$@"
}

unpack() {
	owner cp -R "$FIXTURES/targets" .local/share/snug
}

@test "a plan, a kept cache and a history of format 2 are used" {
	local identity

	unpack
	# A layer knows its project by inode and time of birth, which no copy can keep.
	identity=$(stat -c %i:%.9W project | sed -E 's/\.0*(.)/.\1/')
	owner sed -i "s/^[^ ]*/$identity/" .local/share/snug/targets/*/layers/*/project
	owner mkdir -p .cache/ccache
	jq -r .signature.key "$FIXTURES/plan.json" >key.pub
	owner snugc key trust key.pub
	run owner snugx -C project "$FIXTURES/plan.json" -- cat ../.cache/ccache/added /snug/history/bash
	assert_output $'kept\necho earlier'
}

@test "gc reads the owner of a store of format 2, and leaves one of a later format alone" {
	unpack
	rmdir project
	run owner snugc gc
	assert_contains '/home/fixture/project  (not there' 'kept caches' 'shell history'
	owner sed -i 's/"format": 1/"format": 2/' .local/share/snug/targets/*/owner
	run owner snugc gc
	assert_contains 'its project is not known'
	refute_contains removed
}

@test "a project is gone only while its disk is mounted" {
	mkdir -p "$TEST_DIR/device/app" disk && chown -R tester: "$TEST_DIR/device"
	mount --bind "$TEST_DIR/device" disk
	owner snug -p @shell disk/app -- true
	umount disk
	run owner snugc gc
	assert_contains 'may only be unmounted'
	refute_contains removed

	mount --bind "$TEST_DIR/device" disk
	rmdir disk/app
	run owner snugc gc
	assert_contains 'shell history: removed'
}

@test "gc measures and removes a kept cache without subordinate ids" {
	mount --bind /dev/null /etc/subuid
	owner snug -p @c,@keep-caches project -- sh -ec 'cd ~/.cache/ccache; mkdir shut
		head -c 1048576 /dev/urandom >shut/big; chmod 0 shut'
	rmdir project
	run owner snugc gc
	umount /etc/subuid
	assert_success
	assert_contains 'MiB  kept caches: removed'
	refute_contains snugc:
}
