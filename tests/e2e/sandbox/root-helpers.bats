#!/usr/bin/env bats
# What a helper that reads the sandbox's bytes could do if it were taken over. snug runs as an
# ordinary user, and root looks into the helpers' memory.
# shellcheck disable=SC2016
load ../lib/common

WORD=a-value-that-only-the-host-has

setup_file() {
	cc -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/intruder.so" "$ROOT/tests/e2e/lib/intruder.c"
}

setup() {
	common_setup
	((EUID == 0)) || skip "needs root"
	need python3 script ip
	TARGETS=$TEST_DIR/tester
	as tester sh -c 'mkdir -p ~/p "$XDG_CONFIG_HOME/snug/profiles.d" && touch ~/log'
	cp "$BATS_FILE_TMPDIR/intruder.so" "$TEST_DIR"
	cd "$TARGETS/p" || return
	background as tester python3 -c '
import os, signal, socket
signal.signal(signal.SIGTSTP, signal.SIG_IGN)
os.chdir("..")
stream, datagram = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
stream.bind("stream"), stream.listen(100), datagram.bind("datagram")
print(os.getpid(), flush=True)
signal.pause()' >"$TEST_DIR/pid"
	wait_until test -s "$TEST_DIR/pid"
}

# intruded COMMAND LINE...: runs it on a terminal and offline. The lines are the profile "p".
intruded() {
	use_home "$TARGETS"
	profile p "${@:2}"
	unshare --net sh -c 'ip link set lo up && exec "$@"' sh \
		setpriv --reuid tester --regid tester --clear-groups \
		env USER=tester TARGETS="$TARGETS" TARGET_PID="$(<"$TEST_DIR/pid")" PRIVATE="$WORD" \
		script -qec "export LD_PRELOAD=$TEST_DIR/intruder.so; $1" /dev/null
}

# start_run LINE...: such a sandbox, which stays.
start_run() {
	background intruded "snug -p p -- sh -c 'echo started; sleep 999'" "$@" >"$TEST_DIR/screen"
	wait_until grep -q started "$TEST_DIR/screen"
}

# Its key is ~/key. WAYLAND_DISPLAY is set too, for the tests that want both helpers.
start_agent() {
	need ssh-agent ssh-keygen
	export SSH_AUTH_SOCK=$TARGETS/agent WAYLAND_DISPLAY=$TARGETS/stream
	background as tester ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null
	wait_until test -S "$SSH_AUTH_SOCK"
	as tester sh -c 'ssh-keygen -q -t ed25519 -N "" -f ~/key && ssh-add -q ~/key'
}

# powers NAME first|forked before|after
powers() {
	sed -n "s/^$* [0-9]*: */=/p" "$TARGETS/log" | sort -u
}

# assert_powerless NAME first|forked
assert_powerless() {
	assert_equal "$(powers "$@" before)" '=connect datagram signal'
	assert_equal "$(powers "$@" after)" '='
}

# The sanitizers' runtime keeps a copy of the environment, so under them memory is not searched.
places_of_word() {
	! grep -qaF "$WORD" "/proc/$1/environ" || echo environ
	[[ -n $SANITIZE ]] || python3 "$ROOT/tests/e2e/lib/memory.py" "$1" "$WORD"
}

# snugx, which is no helper, shows that the search finds the word.
assert_environment_is_gone() {
	local relay pid name

	relay=$(sed -n 's/^terminal first after \([0-9]*\):.*/\1/p' "$TARGETS/log")
	run places_of_word "$(awk '/^PPid/ { print $2 }' "/proc/$relay/status")"
	assert_contains environ
	[[ -n $SANITIZE ]] || assert_contains memory
	while read -r name _ _ pid _; do
		[[ ! -e /proc/${pid%:} ]] || assert_equal "$name: $(places_of_word "${pid%:}" 2>&1)" "$name: "
	done < <(grep ' after ' "$TARGETS/log")
}

@test "the relay, ssh-filter and display reach no socket, process or variable of the user's" {
	start_agent
	start_run 'desktop = ["wayland"]' 'identity.ssh.key = "~/key.pub"'
	assert_powerless terminal first
	assert_powerless terminal forked
	assert_powerless ssh-filter forked
	assert_powerless display forked
	assert_environment_is_gone
}

@test "a parser can write only text to the terminal, and nothing to --status-fd" {
	start_agent
	FORGE=1 run intruded 'snugc -p p -o ~/plan && snugx --status-fd 9 ~/plan -- true 9>~/status' \
		'desktop = ["wayland"]' 'identity.ssh.key = "~/key.pub"' 'allow_hosts = ["a.test"]'
	assert_success
	for name in gateway ssh-filter display; do
		assert_contains $'\e]2;'"$name-first" "?]2;$name-forked?"
		refute_contains $'\e]2;'"$name-forked"
	done
	assert_contains terminal-first
	run cat "$TARGETS/status"
	assert_contains {gateway,ssh-filter,display}-first
	refute_contains forked terminal-first
}

@test "ssh-filter's parser cannot have the agent do anything but sign" {
	start_agent
	sign="snug -p p -- sh -c 'echo text | ssh-keygen -Y sign -n git -f /snug/ssh/login.pub'"
	run intruded "$sign" 'identity.ssh.key = "~/key.pub"'
	assert_contains 'BEGIN SSH SIGNATURE'
	FORGE=1 run intruded "$sign" 'identity.ssh.key = "~/key.pub"'
	assert_failure
	grep -q 'told the agent to forget' "$TARGETS/log"
	as tester ssh-add -l
}

@test "the containers' filter reaches no socket, process or variable of the user's" {
	need podman crun newuidmap
	start_run 'include = ["@podman-socket"]'
	assert_powerless containers forked
	assert_environment_is_gone
}

@test "the helpers for the network and for review keep none of the environment" {
	need pasta
	start_run 'include = ["@net", "@target-review"]' 'host_ports = [9]'
	wait_until grep -q 'pasta first after' "$TARGETS/log"
	run cat "$TARGETS/log"
	assert_contains {forward,staged}' first after'
	assert_environment_is_gone
}

@test "the gateway keeps none of the environment" {
	start_run 'allow_hosts = ["a.test"]'
	run cat "$TARGETS/log"
	assert_contains 'gateway first after'
	assert_environment_is_gone
}

@test "the repository's config is read by a process with no authority, and not by git" {
	as tester sh -ec 'git init -q && git remote add origin https://work.test/a
		git config -f ~/work user.email work@example.test
		git config --global "includeIf.hasconfig:remote.*.url:https://work.test/**.path" ~/work
		mkdir ~/bin && printf "%s\n" "#!/bin/sh" "tee -a ~/given | $(command -v git) \"\$@\"" >~/bin/git
		chmod +x ~/bin/git'
	PATH=$TARGETS/bin:$PATH run as tester snug -p @git -- git config --global user.email
	assert_equal "${lines[-1]}" work@example.test
	assert_equal "$(wc -c <"$TARGETS/given")" 0
	start_run 'include = ["@git"]'
	assert_powerless gitconfig forked
}
