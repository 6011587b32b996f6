#!/usr/bin/env bats
# What doctor and fix say of a host's podman and subordinate ids.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/engine
load ../lib/world

setup_file() { make_root_archive; }
setup() { engine_setup; }

teardown() {
	world_stop
	engine_teardown
}

# Prints what doctor, run by the words after it, says of the containers' checks.
verdicts() {
	"$@" "$BUILD/bin/snugc" doctor --json | jq -r '.checks[] | select(.needed_by == "containers") |
		"\(.name) \(.status): \(.detail); \(.cure)"'
}

# Makes a directory for PATH that has only these programs.
tools() {
	local program

	TOOLS=$TEST_DIR/tools
	mkdir "$TOOLS"
	for program; do
		ln -s "$(command -v "$program")" "$TOOLS"
	done
}

script() {
	printf '#!/bin/sh\n%s\n' "$2" >"$TOOLS/$1"
	chmod +x "$TOOLS/$1"
}

@test "doctor passes a whole podman, and names what a host lacks" {
	run verdicts
	assert_contains 'podman ok' 'podman-helpers ok' 'subordinate-ids ok'

	tools newuidmap
	script runc true
	run verdicts env PATH="$TOOLS"
	assert_contains 'podman is not on PATH' 'runc but no crun' 'newgidmap, which is not on PATH'
}

@test "doctor names a podman that is a shim or remote-only, and runs no shim" {
	tools crun
	script podman ": >$TEST_DIR/ran; exec flatpak-spawn --host podman"
	run verdicts env PATH="$TOOLS"
	assert_contains "is a shim that runs the host's podman" 'conmon is missing'
	[[ ! -e $TEST_DIR/ran ]]

	script podman 'echo "Manage podman"'
	run verdicts env PATH="$TOOLS"
	assert_contains 'is remote-only'
}

# The world has a subuid and a subgid of its own, and only some ids, as a container does.
@test "a range that is missing, or outside a container's ids, is named and mended" {
	local valid

	world_start --subuids
	valid=$(world host awk '$1 > 65536 { print $1 ":" $3 }' /proc/self/uid_map)
	: >"$WORLD/subuid"
	run world host snug -p @podman-socket . -- true
	assert_status 125
	assert_contains '/etc/subuid has no range for you' 'snugc fix subuid'

	printf '%s:100000:65536' "$USER" >"$WORLD/subuid"
	run verdicts world host
	assert_contains '100000:65536, lies outside the ids of the container' 'snugc fix subuid'

	run --separate-stderr world host snugc fix subuid
	assert_output "/etc/subuid: $USER:$valid"
	assert_equal "$(<"$WORLD/subuid")" "$USER:100000:65536"
	world host snugc fix subuid -w
	assert_equal "$(<"$WORLD/subuid")" "$USER:100000:65536"$'\n'"$USER:$valid"
	run world host snug -p @podman-socket . -- true
	assert_success
	run world host snugc fix subuid -w
	assert_contains 'already has subordinate ids'
}
