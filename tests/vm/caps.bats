#!/usr/bin/env bats
# limits.memory and limits.cpus, with a real systemd and with swap on.
# shellcheck disable=SC2016
load ../e2e/lib/common
load ../e2e/lib/runs
load guest

# Each dd holds 40 MiB, so one fits the cap and two do not.
ONE='dd if=/dev/zero bs=40M count=1 status=none'
TWO="set -o pipefail; $ONE | dd of=/dev/null bs=40M iflag=fullblock status=none"
KILLED='killed, because the sandbox ran out of memory; raise limits.memory'
LIMITS='cd /sys/fs/cgroup; echo $(cat /proc/self/cgroup memory.max memory.swap.max cpu.max)'

setup_file() {
	[[ -d /run/snug-guest ]] || return 0
	sudo sh -ec 'fallocate -l 256M /swap; chmod 600 /swap; mkswap -q /swap; swapon /swap'
}

teardown_file() {
	[[ ! -d /run/snug-guest ]] || sudo sh -ec 'swapoff /swap; rm /swap'
}

capped() {
	profile cap 'limits = { memory = "64MiB", cpus = 1.5 }'
}

nothing_is_left() {
	[[ ! $(find /sys/fs/cgroup -name 'snug*') ]]
}

# event NAME FIELD: of ../status.
event() {
	jq -r --arg name "$1" "select(.event == \$name).$2" ../status
}

cgroup_of() {
	sed s/^0::// "/proc/$1/cgroup"
}

# holds WRAPPER...: started that way, the sandbox sees the cap and is held to it.
holds() {
	run "$@" snug -p cap . -- bash -c "$LIMITS; $ONE >/dev/null && echo fits; ($TWO); echo \$?"
	assert_success
	assert_contains '0::/ 67108864 0 150000 100000' fits 137 "$KILLED"
}

# It makes CGROUP, as an administrator would for a user. `within CGROUP COMMAND...` runs there.
delegate() {
	CGROUP=/sys/fs/cgroup/delegated
	undo "find $CGROUP -depth -type d -delete"
	sudo sh -ec "mkdir $CGROUP; chown -R user $CGROUP"
	mkdir ~/bin
	PATH=~/bin:$PATH
	install /dev/stdin ~/bin/within <<-'END'
		#!/bin/sh
		echo $$ | sudo tee "$1/cgroup.procs" >/dev/null && shift && exec "$@"
	END
}

@test "the cap holds from ssh and from under user@.service, and the scope goes with the run" {
	use_systemd
	capped
	snug . -- bash -c "$TWO"
	holds env DBUS_SESSION_BUS_ADDRESS=unix:path="$TEST_DIR/none"
	holds systemd-run --user --scope --quiet
	wait_until nothing_is_left
	run snugc doctor
	assert_contains 'ok       cgroup'
	run snugc --explain -p cap
	refute_contains 'no cgroup'
}

@test "files in memory count, snugx outlives the kill, and the events give its cause" {
	use_systemd
	capped
	snugc -p cap -o ../plan.json
	run snugx --status-fd 5 ../plan.json -- sh -c 'head -c 40M /dev/zero >/tmp/a && echo fits
		exec head -c 40M /dev/zero >~/b' 5>../status
	assert_status 137
	assert_contains fits "$KILLED"
	assert_equal "$(event exited cause)" memory
	(($(event totals memory_kills) > 0 && $(event totals peak_memory) >> 20 == 64))
	grep totals ../status | assert_schema status

	run snugx --status-fd 5 ../plan.json -- sh -c 'kill -KILL $$' 5>../status
	assert_output ''
	assert_equal "$(event exited cause) $(event totals memory_kills)" 'signal 0'
}

@test "limits.cpus alone bounds processor time, and real-time scheduling is no way round" {
	local started=$SECONDS

	use_systemd
	profile cap 'limits.cpus = 0.2'
	snugc -p cap -o ../plan.json
	sudo prlimit --rtprio=1 --pid $$
	snug . -- chrt --fifo 1 true
	run snugx --status-fd 5 ../plan.json -- sh -c 'chrt --fifo 1 true; timeout 10 yes >/dev/null
		cat /sys/fs/cgroup/memory.max' 5>../status
	assert_contains 'Operation not permitted' max
	(($(event totals cpu_ms) > 0 && $(event totals cpu_ms) <= (SECONDS - started + 1) * 200))
}

@test "ps and exec know the cap, the engine is within it, helpers are not, and SIGKILL leaves nothing" {
	local pid inside=0

	use_systemd
	capped
	# The guest has no podman, which the engine would become at its first request.
	install -D /dev/stdin ~/.config/containers/policy.json <<<'{"default": [{"type": "reject"}]}'
	hold box -p cap,@podman-socket
	snugc exec box -- sh -c 'head -c 8M /dev/zero >/tmp/a'
	snugc ps --json | jq -e '.[0].memory | . > 8 * 1048576 and . <= 64 * 1048576'
	snugc ps | grep -q ' MiB '
	[[ $(cgroup_of "$HELD") == */snug-*.scope/snugx ]]
	for pid in $(pgrep -P "$HELD"); do
		[[ $(cgroup_of "$pid") == */snugx ]] || inside=$((inside + 1))
	done
	assert_equal "$inside" 1
	pid=$(pgrep -P "$(pgrep -xP "$HELD" engine)")
	[[ $(cgroup_of "$pid") == */sandbox ]]
	assert_equal "$(sudo cat "/proc/$pid/root/sys/fs/cgroup/memory.max")" 67108864

	systemctl --user daemon-reload
	run snugc exec box --status-fd 5 -- bash -c "$LIMITS; $TWO" 5>../status
	assert_contains '67108864 0 150000 100000'
	assert_equal "$(event exited cause)" memory
	[[ $(event notice text) == *"$KILLED"* ]]
	run snugc exec box -- sh -c 'kill -KILL $$'
	assert_output ''

	refute nothing_is_left
	kill -KILL "$HELD"
	wait_until nothing_is_left
}

@test "exec names the cap when the kill ends the whole run" {
	use_systemd
	capped
	background snug --name box -p cap -- bash -c "until [[ -e go ]]; do sleep 1; done; $TWO"
	wait_until is_listed box
	run snugc exec box --status-fd 5 -- sh -c 'touch go; exec sleep 999' 5>../status
	assert_equal "$(event exited cause)" memory
}

@test "a sandbox that mounts its cgroup cannot raise the cap, and no grant shows it another" {
	use_systemd
	capped
	profile wide 'include = ["@nesting"]' 'ro = ["/sys", "/sys:/host"]'
	# A mount without nsdelegate takes that protection from the whole machine.
	mkdir mounted
	undo "umount $PWD/mounted; mount -o remount,nsdelegate,memory_recursiveprot /sys/fs/cgroup"
	sudo mount -t cgroup2 none mounted
	snug -p wide . -- ls -d {mounted,/{sys,host}/fs/cgroup}/user.slice
	run snug -p wide,cap . -- unshare --map-root-user --mount --cgroup bash -c "
		ls -d {mounted,/{sys,host}/fs/cgroup}/*/ 2>/dev/null
		mkdir /tmp/own && mount -t cgroup2 none /tmp/own && cd /tmp/own || exit
		echo max >memory.max && echo max >memory.swap.max && echo raised
		mkdir below 2>/dev/null && echo made
		$TWO"
	assert_status 137
	assert_contains raised "$KILLED"
	refute_contains made slice
}

@test "without systemd, a delegated cgroup serves, and is left as it was" {
	capped
	run snug -p cap . -- true
	assert_status 125
	assert_contains Delegate=yes

	delegate
	holds within "$CGROUP"
	nothing_is_left
	assert_equal "$(<"$CGROUP/cgroup.subtree_control")" ''
	run within "$CGROUP" sh -c 'snug -p cap . -- true; exit'
	assert_status 125
	assert_contains Delegate=yes

	mkdir "$CGROUP/shell"
	background within "$CGROUP/shell" snug -p cap . -- sleep 999
	wait_until is_sleeping 999
	kill -KILL $!
	wait_until grep -q 'populated 0' "$CGROUP/cgroup.events"
	refute nothing_is_left
	holds within "$CGROUP/shell" sh -c '"$@"; exit' -
	nothing_is_left
}

@test "a controller that is not delegated is named" {
	capped
	delegate
	mkdir -p "$CGROUP/inner/shell"
	echo +memory >"$CGROUP/cgroup.subtree_control"
	run within "$CGROUP/inner/shell" snug -p cap . -- true
	assert_status 125
	assert_contains 'limits.cpus needs the controller cpu' Delegate=
	nothing_is_left
	profile cap 'limits.memory = "64MiB"'
	within "$CGROUP/inner/shell" snug -p cap . -- true
}
