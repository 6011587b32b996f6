#!/usr/bin/env bats
load ../lib/common

dump() {
	snugx "$1" -- cat /proc/self/mountinfo "$PROJECT/nul" /proc/self/environ >"$TEST_DIR/dump"
}

audit() {
	python3 "$ROOT/tests/e2e/lib/audit.py" "$1" "$TEST_DIR/dump"
}

setup() {
	common_setup
	need python3 git
	git init -q
	printf '\0' >nul
	export LC_TIME=C NOT_FOR_SANDBOXES=1
}

# Makes each optional directory of the home that the plan names, so that its grant is tried too.
furnish_home() {
	jq -r '.mounts[] | select(.optional and (.kind == "ro" or .kind == "overlay")) | .source // .at' "$1" |
		sed -n "s|^{home}|$HOME|p" | xargs -r -d '\n' mkdir -p
}

# Nothing connects to either.
mock_displays() {
	export WAYLAND_DISPLAY=$TEST_DIR/wayland DISPLAY=localhost:77
	python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$WAYLAND_DISPLAY"
}

@test "under every built-in, the mounts and the environment are the plan's: no more, no less" {
	local file name plan=$TEST_DIR/plan.json faults=()

	need pasta podman
	mock_displays
	for file in "$ROOT"/stdlib-profiles/*.toml; do
		name=@$(basename "$file" .toml)
		echo "$name"
		snugc -p "$name" -o "$plan" . && furnish_home "$plan" && dump "$plan" && audit "$plan" ||
			faults+=("$name")
	done
	assert_equal "${faults[*]}" ''
}

@test "that comparison notices a mount or a variable too many or too few" {
	mkdir "$HOME/data"
	profile more 'ro = ["~/data"]' 'environ.set.EDITOR = "vi"'
	snugc -o ../less.json .
	snugc -p more -o ../more.json .
	dump ../more.json
	audit ../more.json
	run audit ../less.json
	assert_contains 'data is mounted, and not in the plan' 'EDITOR is vi, and planned as None'
	dump ../less.json
	run audit ../more.json
	assert_contains 'data is in the plan, and not mounted' 'EDITOR is None, and planned as vi'
}
