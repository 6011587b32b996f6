#!/usr/bin/env bats
# Each test breaks the guest for real, and follows the advice that snug then gives.
load ../e2e/lib/common
load guest

# switch_off SETTING...: as a hardening guide has it done, now and at each boot.
switch_off() {
	local setting

	undo 'rm -f /etc/sysctl.d/99-hardening.conf /etc/sysctl.d/zz-snug.conf'
	for setting; do
		undo "sysctl -qw $setting=$(sysctl -n "$setting")"
	done
	printf '%s = 0\n' "$@" | sudo tee /etc/sysctl.d/99-hardening.conf
	sudo systemctl restart systemd-sysctl
}

@test "namespaces are switched off: one fix cures that, and holds after a boot" {
	switch_off user.max_user_namespaces user.max_net_namespaces
	run snug . -- true
	assert_status 125
	assert_contains 'cannot create a user namespace: No space left on device'
	run snugc fix
	assert_contains max_user_namespaces max_net_namespaces 'nothing was changed'
	refute_contains max_pid_namespaces tun AppArmor subordinate
	follow_cure namespaces
	sudo systemctl restart systemd-sysctl
	snug . -- true
}

@test "Debian's switch is off" {
	switch_off kernel.unprivileged_userns_clone
	run snug . -- true
	assert_contains 'cannot create a user namespace: Operation not permitted'
	follow_cure namespaces
}

@test "/dev/net/tun is closed, and then missing" {
	undo 'modprobe tun; chmod 666 /dev/net/tun'
	sudo chmod 600 /dev/net/tun
	follow_cure tun
	sudo chmod 600 /dev/net/tun
	sudo "$BUILD/bin/snugc" fix -w
	snug -p @net . -- sh -c "$AWAIT_PASTA"

	WAIT_SECONDS=60 wait_until sudo modprobe -r tun
	sudo rm -f /dev/net/tun
	run snug -p @net . -- sh -c "$AWAIT_PASTA"
	assert_contains /dev/net/tun
	sudo "$BUILD/bin/snugc" fix -w
	snug -p @net . -- sh -c "$AWAIT_PASTA"
}

@test "perf_event_paranoid denies @perf" {
	undo "sysctl -qw kernel.perf_event_paranoid=$(sysctl -n kernel.perf_event_paranoid)"
	follow_cure perf
}

@test "the user has no subordinate ids" {
	undo 'mv /etc/subuid.kept /etc/subuid'
	sudo cp /etc/subuid /etc/subuid.kept
	sudo truncate -s 0 /etc/subuid
	run snugc doctor
	assert_contains 'no range for you'
	sudo "$BUILD/bin/snugc" fix subuid -w
	run snugc doctor
	assert_contains 'ok       subordinate-ids'
}
