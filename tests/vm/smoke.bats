#!/usr/bin/env bats
# What a user of a stock system meets first. CI runs this file, so it must stay short.
# shellcheck disable=SC2016
load ../e2e/lib/common
load guest

@test "the guest has systemd, AppArmor, a real session and no network device" {
	assert_equal "$(</proc/1/comm)" systemd
	[[ $(</proc/self/cgroup) == */user-1000.slice/session-*.scope ]]
	sudo grep -q '^passt (enforce)' /sys/kernel/security/apparmor/profiles
	assert_equal "$(ls /sys/class/net)" lo
}

@test "the package installs, @net starts with no cure and no denial, and removal leaves nothing" {
	compgen -G '/run/snug-guest/*.deb' || skip "the package is built only on a host of the same release"
	undo 'dpkg --purge snug'
	sudo apt-get install -y -qq /run/snug-guest/snug_*.deb
	PATH=/usr/bin compile_and_run
	refute_denials
	run sudo /usr/bin/snugc fix -w
	assert_contains 'needs nothing'
	man -w snug snugc snugx snug-profile snug-plan
	ls /usr/share/{snug/apparmor/snugx,bash-completion/completions/snug,zsh/vendor-completions/_snug}
	sudo dpkg --purge snug
	assert_equal "$(find /etc/apparmor.d /usr/{bin,libexec,share} -maxdepth 1 -name 'snug*')" ''
}

@test "a throw-away overlay shows the host's files, warns of nothing and keeps no write" {
	echo before >file
	mkdir -p ~/.cargo/registry && echo cached >~/.cargo/registry/crate
	# The run's record holds the command, so that must not hold the word.
	run snug -p @target-scratch,@rust . -- sh -ec 'echo un""kept >>file; cat file ~/.cargo/registry/crate'
	assert_output $'before\nunkept\ncached'
	assert_equal "$(<file)" before
	assert_equal "$(grep -rls unkept "$TEST_DIR")" ''
}

@test "limits.memory holds, and a kill for it is named" {
	use_systemd
	profile cap 'limits = { memory = "32MiB", cpus = 1 }'
	run snug -p cap . -- sh -c 'cat /sys/fs/cgroup/cpu.max
		for size in 8M 64M; do dd if=/dev/zero of=/dev/null bs=$size count=1 || exit; done'
	assert_status 137
	assert_contains '100000 100000' '8388608 bytes' 'raise limits.memory'
}
