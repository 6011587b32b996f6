#!/usr/bin/env bats
# /etc/apparmor.d is covered, and apparmor_parser is a mock: nothing is loaded into the kernel.
load ../lib/common

setup() {
	common_setup
	[[ -d /etc/apparmor.d ]] || skip 'needs apparmor'
	mount -t tmpfs -o mode=755 none /etc/apparmor.d
	mkdir "$TEST_DIR/bin"
	PATH=$TEST_DIR/bin:$PATH
	install -m 666 /dev/null "$TEST_DIR/calls"
}

parser_that() {
	printf '#!/bin/sh\necho "$*" >>"%s/calls"\n%s\n' "$TEST_DIR" "$1" >"$TEST_DIR/bin/apparmor_parser"
	chmod +x "$TEST_DIR/bin/apparmor_parser"
}

@test "fix apparmor -w checks the profile, writes it and loads it" {
	parser_that 'exit 0'
	snugc fix apparmor >printed
	[[ ! -e /etc/apparmor.d/snugx ]]
	(umask 077 && snugc fix apparmor -w)
	cmp printed /etc/apparmor.d/snugx
	assert_equal "$(stat -c %a /etc/apparmor.d/snugx)" 644
	assert_equal "$(<"$TEST_DIR/calls")" $'--skip-kernel-load --skip-cache\n--replace /etc/apparmor.d/snugx'
}

@test "fix apparmor -w writes nothing that the parser refuses" {
	parser_that 'echo "syntax error" >&2; exit 1'
	run snugc fix apparmor -w
	assert_status 1
	assert_contains 'syntax error' 'nothing was written'
	assert_equal "$(ls -A /etc/apparmor.d)" ''
}

@test "fix apparmor -w asks an ordinary user for sudo" {
	parser_that 'exit 0'
	run as tester snugc fix apparmor -w
	assert_status 1
	assert_contains sudo
}

@test "fix -w replaces an older profile where AppArmor restricts, and then has nothing to do" {
	local host=(unshare --mount sh -ec 'mount -t tmpfs none /proc/sys/kernel
		mount -t tmpfs none /proc/sys/user; mount -t tmpfs none /sys/kernel
		echo "$0" >/proc/sys/kernel/apparmor_restrict_unprivileged_userns; PATH=$1; exec snugc fix -w')

	parser_that 'exit 0'
	echo 'profile snugx flags=(unconfined) { userns, }' >/etc/apparmor.d/snugx
	run "${host[@]}" 0 "$TEST_DIR/bin:$BUILD/bin"
	assert_contains 'needs nothing'
	"${host[@]}" 1 "$TEST_DIR/bin:$BUILD/bin"
	grep -q 'deny capability' /etc/apparmor.d/snugx
	run "${host[@]}" 1 "$TEST_DIR/bin:$BUILD/bin"
	assert_contains 'needs nothing'
}
