#!/usr/bin/env bats
# What differs for root, and between two users.
# shellcheck disable=SC2016
load ../lib/common

@test "root's sandbox builds a project, and has no capabilities" {
	printf 'test:\n\t@touch made && grep CapEff /proc/self/status\n' >Makefile
	snugc -o plan.json
	assert_equal "$(snugx plan.json -- make test)" $'CapEff:\t0000000000000000'
	[[ -e made ]]
}

@test "root cannot change the kernel's settings or the host's devices" {
	test -w /proc/sys/kernel/core_pattern
	for path in /proc/sys/kernel/core_pattern /proc/sysrq-trigger /proc/irq/default_smp_affinity; do
		refute snug -- test -w "$path"
	done
	run snug -- chmod 666 /dev/null
	assert_contains "Read-only"
}

@test "what cannot hold for root is refused" {
	for name in @nesting @limits; do
		run snug -p "$name" -- true
		assert_status 125
		assert_contains "cannot be enforced for root" "ordinary user"
	done
}

@test "root's links are followed, unless a world-writable directory holds them" {
	mkdir -p "$TEST_DIR/system/real" "$TEST_DIR/open" && chmod 1777 "$TEST_DIR/open"
	echo word >"$TEST_DIR/system/real/a"
	mount --bind "$TEST_DIR/system" /srv && mount --bind "$TEST_DIR/open" /mnt
	ln -s real /srv/link && ln -s /srv/real /mnt/link
	as tester sh -c 'mkdir -p ~/p "$XDG_CONFIG_HOME/snug/profiles.d" && printf "%s\n" "$@" >"$XDG_CONFIG_HOME/snug/profiles.d/p.toml"' - \
		'profile.system.ro = ["/srv/link"]' 'profile.open.ro = ["/mnt/link"]'
	run as tester snug -p system "$TEST_DIR/tester/p" -- cat /srv/link/a
	assert_output word
	profile open 'ro = ["/mnt/link"]'
	run snug -p open -- true
	umount /srv /mnt
	assert_status 65
	assert_contains "could have planted"
}

@test "a project that a container has given to another id does not become the system's" {
	local project=/srv/project

	mkdir -p "$TEST_DIR"/system/{real,project}
	mount --bind "$TEST_DIR/system" /srv
	ln -s ../real "$project/link"
	as tester sh -c 'mkdir -p ~/p "$XDG_CONFIG_HOME/snug/profiles.d" && echo "$1" >"$XDG_CONFIG_HOME/snug/profiles.d/p.toml"' - \
		"profile.linked.ro = ['$project/link']"
	chown teammate "$project"
	as tester snug -p linked "$TEST_DIR/tester/p" -- test -d "$project/link"

	as tester snug "$project" -- true
	run as tester snug -p linked "$TEST_DIR/tester/p" -- true
	umount /srv
	assert_status 65
	assert_contains "could have planted"
}

@test "one portable plan serves a user with another home, uid and checkout" {
	local theirs=$TEST_DIR/teammate/work/app

	as tester sh -c 'mkdir ~/app && cd ~/app && snugc --portable' >"$TEST_DIR/plan.json"
	as tester snugc key show >"$TEST_DIR/key.pub"
	as teammate mkdir -p "$theirs"
	run as teammate snugx -C "$theirs" "$TEST_DIR/plan.json" -- true
	assert_contains untrusted
	as teammate snugc key trust "$TEST_DIR/key.pub"
	run as teammate snugx -C "$theirs" "$TEST_DIR/plan.json" -- sh -c 'touch made; echo "$(whoami) $HOME $PWD"'
	assert_output "teammate $TEST_DIR/teammate $theirs"
	assert_equal "$(stat -c %U "$theirs/made")" teammate
}

@test "a fresh /proc is mounted however the host's keeps access times" {
	for times in noatime strictatime relatime,nodiratime; do
		unshare -m sh -ec 'mount -o "remount,bind,$1" /proc; snug -- test -e /proc/1' - "$times"
	done
}
