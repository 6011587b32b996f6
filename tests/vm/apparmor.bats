#!/usr/bin/env bats
# The profile for Ubuntu, enforced by a Debian kernel. Debian does not restrict user namespaces, so
# this shows what the profile takes away and that snug works under it, but not that Ubuntu starts.
load ../e2e/lib/common
load ../e2e/lib/runs
load guest

load_profile() {
	[[ -e /etc/apparmor.d/abi/4.0 ]] || skip "needs AppArmor 4"
	undo 'apparmor_parser --remove /etc/apparmor.d/snugx; rm /etc/apparmor.d/snugx'
	sudo "$BUILD/bin/snugc" fix apparmor -w
}

@test "under the profile, a namespace that @nesting makes has no capabilities" {
	local nested=(unshare --user --map-root-user --mount mount -t tmpfs none /tmp)

	snug -p @nesting . -- "${nested[@]}"
	load_profile
	run snug -p @nesting . -- cat /proc/self/attr/current
	assert_contains snugx-command
	run snug -p @nesting . -- "${nested[@]}"
	assert_failure
	assert_contains unshare:
}

@test "under the profile, a command at a helper's path does not get a helper's permission" {
	profile programs "ro = [\"$BUILD\"]"
	run snug -p programs . -- "$BUILD/libexec/snug/pasta"
	refute_contains 'Operation not permitted'
	load_profile
	run snug -p programs . -- "$BUILD/libexec/snug/pasta"
	assert_status 126
	assert_contains 'Operation not permitted'
}

@test "under the profile, the helpers and snugc's own namespace work, with no denial" {
	load_profile
	git init -q .
	profile listed 'allow_hosts = ["example.org"]'
	compile_and_run
	snug -p listed,@git,@guard . -- git status
	snug -p @target-review . -- touch staged
	snugc changes apply
	script -qec 'snug -p @target-scratch . -- tty' /dev/null
	use_systemd
	profile cap 'limits = { memory = "1GiB", cpus = 1 }'
	snug -p cap . -- true
	snugc selftest
	refute pgrep -x 'pas(ta|st).*'
	refute_denials
	run snugc doctor
	assert_contains 'ok       subordinate-ids' 'missing  nesting'
}

@test "under the profile, a ceiling admits and refuses, with no denial" {
	load_profile
	snugc --portable -p @target-review -o ~/ceiling.json
	undo 'rm -r /etc/snug'
	sudo install -D -m 644 ~/ceiling.json /etc/snug/ceiling.json
	git init -q .
	snug -p @target-review . -- git -c user.name=a -c user.email=a@b.test commit -qm staged --allow-empty
	snugc changes apply
	assert_equal "$(git log --format=%s)" staged
	run snug -p @target-review,@net-host . -- true
	assert_status 125
	assert_contains /etc/snug/ceiling.json
	refute_denials
}

@test "under the profile, a run can be joined, widened and stopped, with no denial" {
	load_profile
	snugc grant host a.test @keep-caches
	hold web
	echo input >~/input
	assert_equal "$(snugc exec -- cat <~/input)" input
	script -qec 'snugc exec -- tty' /dev/null
	run snugc grant host b.test
	assert_contains 'has b.test now'
	snugc exec -- touch ~/lost
	snugc stop
	grep -q 'now gone: ~/lost' ~/web.log
	snugc inspect
	snugc gc
	refute_denials
}
