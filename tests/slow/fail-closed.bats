#!/usr/bin/env bats
# With FULL_SIZE=1 every call is failed, at ten times the offsets, and links swap for 10,000 starts.
# shellcheck disable=SC2016 # an inner shell expands these
load ../e2e/lib/common
load ../e2e/lib/world

LIB=$BATS_TEST_DIRNAME/lib

setup() {
	export TEST_TIMEOUT=$((FULL_SIZE ? 3000 : 240))
	common_setup
	need python3 strace
	export PYTHONDONTWRITEBYTECODE=1
	PLAN=$TEST_DIR/plan.json
}

teardown() {
	world_stop
	common_teardown
}

# All that makes a sandbox what it is, and is the same from run to run.
write_description() {
	cat >describe <<-'END'
		cut -d ' ' -f 5,6 /proc/self/mountinfo
		grep -E '^(Cap|NoNewPrivs|Seccomp|Umask|SigBlk|NSsid)' /proc/self/status
		cat /proc/self/uid_map /proc/self/setgroups /proc/self/limits /proc/sys/kernel/hostname
		cat secret/* ~/.local/state/snug/* /proc/1/environ 2>/dev/null
		for kind in user mnt pid ipc uts cgroup net; do
			readlink /proc/self/ns/$kind | grep -Ff host-namespaces
		done
		ls /proc/self/fd
		ip -4 route show table all | sed 's/ linkdown//'
		env | cut -d = -f 1 | sort
		unshare --user true 2>/dev/null && echo nests
		(echo changed >/proc/self/fd/0) 2>/dev/null && echo input is writable
		exit 0
	END
	readlink /proc/self/ns/* >host-namespaces
}

# inject WHOM STRIDE WRAPPER...: the stride is for a run that is not of full size.
inject() {
	local before

	export PAUSE=$TEST_DIR/pause.so
	cc -D_GNU_SOURCE -shared -fPIC -o "$PAUSE" "$LIB/pause.c"
	write_description
	echo input >"$TEST_DIR/input"
	before=$(find . | sort)
	run "${@:3}" python3 "$LIB/faults.py" "$1" $((FULL_SIZE ? 1 : $2)) "$TEST_DIR/input" \
		snugx "$PLAN" -- /bin/sh describe
	echo "# $1: ${lines[-1]}" >&3
	assert_success
	assert_equal "$(find . | sort)" "$before"
	assert_equal "$(<"$TEST_DIR/input")" input
}

compile_every_kind_of_mount() {
	mkdir secret kept "$HOME/tools"
	echo secret >secret/file
	profile wide 'rw = ["{home}"]' 'hide = ["{target}/secret"]' 'protect = ["{target}/kept"]' \
		'overlay = ["~/tools"]' 'cache = ["/var/cache/build"]' 'limits.open_files = 500'
	PLAN=$PROJECT/plan.json
	snugc -p wide -o "$PLAN" . 2>/dev/null
}

@test "whichever call fails in snugx, the command gets its whole sandbox or does not start" {
	compile_every_kind_of_mount
	inject snugx 9
}

@test "whichever call fails in init, the command gets its whole sandbox or does not start" {
	compile_every_kind_of_mount
	inject init 9
}

@test "whichever call fails in a helper, the command gets its whole sandbox or does not start" {
	world_start
	profile served 'allow_hosts = ["a.test"]'
	snugc -p served -o "$PLAN" .
	inject gateway 1000 world host
	need_pasta
	snugc -p @net -o "$PLAN" .
	inject pasta 1000 world host
}

# kill_during_start pipe|terminal SELECTION WRAPPER...
kill_during_start() {
	snugc -p "$2" -o "$PLAN" .
	run "${@:3}" python3 "$LIB/kills.py" $((FULL_SIZE ? 300 : 30)) "$1" \
		snugx "$PLAN" -- sh -c 'setsid sleep 600 & echo ready; exec sleep 600'
	assert_success
	assert_equal "$(find . "$XDG_RUNTIME_DIR" -mindepth 1 ! -type d)" ''
}

@test "nothing outlives SIGKILL during start-up: plain, on a terminal, staged, and with @git" {
	kill_during_start pipe @sys
	kill_during_start terminal @sys
	kill_during_start pipe @target-review
	kill_during_start pipe @git
}

@test "nothing outlives SIGKILL during start-up: through pasta, and through the gateway" {
	need_pasta
	world_start
	profile served 'allow_hosts = ["a.test"]' 'host_ports = [8080]' 'publish = [8081]'
	kill_during_start pipe @net world host
	kill_during_start pipe served world host
}

@test "nothing outlives SIGKILL during start-up: with an engine" {
	need podman newuidmap
	grep -q "^$USER:" /etc/subuid || skip 'needs subordinate ids'
	kill_during_start pipe @podman-socket
}

@test "while another sandbox swaps a directory for a link, no start follows the link" {
	local round

	mkdir -p shared/data "$HOME/private/data"
	echo public >shared/data/file
	echo private >"$HOME/private/data/file"
	ln -s "$HOME/private" link
	profile data 'ro = ["{target}/shared/data:/data"]'
	snugc -p data -o "$PLAN" .
	background snug . -- python3 -c 'if True:
		import ctypes, time
		AT_FDCWD, RENAME_EXCHANGE = -100, 2
		while ctypes.CDLL(None).renameat2(AT_FDCWD, b"shared", AT_FDCWD, b"link", RENAME_EXCHANGE) == 0:
			time.sleep(0.0001)'
	wait_until test -L shared
	for ((round = FULL_SIZE ? 10000 : 300; round > 0; round--)); do
		snugx "$PLAN" -- cat /data/file 2>/dev/null || echo "status $?"
	done >"$TEST_DIR/outcomes"
	sort "$TEST_DIR/outcomes" | uniq -c | sed 's/^/# /' >&3
	assert_equal "$(sort -u "$TEST_DIR/outcomes")" $'public\nstatus 125'
}

count_is() {
	[[ $(wc -l <"$2") == "$1" ]]
}

@test "200 sandboxes run at once, each in namespaces of its own" {
	local pids=() pid

	snugc -o "$PLAN" .
	mkfifo gate
	exec 7<>gate
	for _ in {1..200}; do
		background snugx "$PLAN" -- sh -c 'exec <gate; readlink /proc/self/ns/net >>started; exec cat' 7>&-
		pids+=($!)
	done
	WAIT_SECONDS=120 wait_until count_is 200 started
	assert_equal "$(sort -u started | wc -l)" 200
	exec 7>&-
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
}

@test "whichever call may be denied, snugx still does its part in a terminal" {
	local call accepted=0

	need strace script
	snugc -o plan.json
	script -qec 'strace -f -o trace snugx plan.json -- true' /dev/null
	while read -r call; do
		profile mine "syscalls.deny = ['$call']"
		if snugc -p mine -o plan.json 2>refusal; then
			script -qec 'snugx plan.json -- true' /dev/null </dev/null || (($? != 125)) ||
				fail "snugx needs $call"
			accepted=$((accepted + 1))
		else
			grep -qE 'cannot be denied|libseccomp knows' refusal
		fi
	done < <(sed -nE '/ pivot_root\(/,$s/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p' trace | sort -u)
	((accepted > 0))
}
