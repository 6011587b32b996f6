# For the tests of this folder, which use sudo on the machine that they run on.

setup() {
	[[ -d /run/snug-guest ]] || fail "this changes the machine's settings: run it with tests/vm/run"
	common_setup
	sudo dmesg --clear
}

# undo COMMAND: has root run it when the test ends.
undo() {
	UNDO="$1; ${UNDO:-}"
}

teardown() {
	[[ ! ${UNDO:-} ]] || sudo sh -c "$UNDO"
	common_teardown
}

refute_denials() {
	assert_equal "$(sudo dmesg | grep 'apparmor="DENIED"')" ''
}

# The command starts beside pasta. This one lasts until pasta has taken the device.
AWAIT_PASTA='until ip link show snug0 | grep -q LOWER_UP; do sleep 0.2; done'

# The README's two steps, with the programs on PATH.
compile_and_run() {
	snugc -p @home,@net . >plan.json
	run snugx plan.json -- sh -c "$AWAIT_PASTA; ip -o -4 address show snug0"
	assert_success
	assert_contains 198.19.255.2
	snugx plan.json </dev/null
}

# follow_cure CHECK: that check of the doctor's fails, and passes after the first command of its cure.
follow_cure() {
	local cure

	cure=$(snugc doctor --json | jq -r --arg name "$1" '.checks[] | select(.name == $name).cure')
	[[ $cure == *'`sudo '* ]] || fail "no cure for $1: $cure"
	sh -c "$(cut -d'`' -f2 <<<"$cure")"
	assert_equal "$(snugc doctor --json | jq -r --arg name "$1" '.checks[] | select(.name == $name).status')" ok
}

# A test has a runtime directory of its own, in which there is no systemd.
use_systemd() {
	export XDG_RUNTIME_DIR=/run/user/$UID
}
