#!/usr/bin/env bats
load ../lib/common

with_verdict() {
	jq -r --arg verdict "$1" '.measurements[] | select(.verdict == $verdict) | .text' <<<"$output"
}

# The script on stdin stands in for snugx.
selftest_with_lying_snugx() {
	mkdir "$TEST_DIR/prefix"
	cp -R "$BUILD"/{bin,libexec} "$TEST_DIR/prefix"
	cat >"$TEST_DIR/prefix/bin/snugx"
	run --separate-stderr "$TEST_DIR/prefix/bin/snugc" selftest --json "$@"
}

@test "selftest measures each layer of the default sandbox, from any directory" {
	cd "$HOME"
	run snugc selftest
	assert_success
	assert_contains 'The sandbox is what its plan says.'
	run --separate-stderr snugc selftest --json -p @limits
	assert_success
	assert_schema selftest <<<"$output"
	assert_equal "$(jq -r '[.measurements[].layer] | unique | join(" ")' <<<"$output")" \
		'descriptors environment files limits namespaces network privileges signature syscalls'
	assert_equal "$(with_verdict open; with_verdict failed)" ''
}

@test "selftest takes a saved plan: pinned, portable, or with a command that it does not run" {
	snugc -o pinned.json .
	snugc --portable -o portable.json
	snugc -o command.json . -- touch started
	for plan in pinned portable command; do
		run snugc selftest "$plan.json"
		assert_success
		assert_contains "$(snugx --verify "$plan.json" | sed -n 's/^digest: //p')"
	done
	[[ ! -e started ]]
}

@test "selftest signs nothing for a plan that does not verify" {
	snugc . -- true | jq '.hostname = "other"' >plan.json
	run snugc selftest plan.json
	assert_status 65
	assert_contains signature
	refute_contains namespaces
}

@test "selftest counts the overlays, and names an optional one that the host could not give" {
	need strace
	mkdir -p "$HOME/cache" "$XDG_DATA_HOME/snug"
	profile cached 'overlay = ["~/cache"]' 'optional = ["~/cache"]'
	run --separate-stderr snugc selftest --json -p cached
	assert_contains "overlays on the host's files: 1"
	assert_equal "$(with_verdict open)" ''

	rm -rf "$XDG_DATA_HOME/snug/scratch" && touch "$XDG_DATA_HOME/snug/scratch"
	run --separate-stderr strace -fqq -o /dev/null -e trace=fsetxattr \
		-e inject=fsetxattr:error=EOPNOTSUPP snugc selftest --json -p cached
	refute_contains 'overlays on'
	assert_equal "$(with_verdict open)" "$HOME/cache is no copy of the host's: it starts empty"
}

@test "selftest says what a plan leaves open" {
	run --separate-stderr snugc selftest --json -p @net-host
	assert_success
	output=$(with_verdict open)
	assert_contains "the network namespace is the host's" "host's loopback can be reached"
}

@test "selftest fails a sandbox that is weaker than its plan" {
	need bwrap
	mkdir secret
	profile strict 'hide = ["{target}/secret"]' 'limits.open_files = 500'
	snugc -p strict -o plan.json .
	selftest_with_lying_snugx plan.json <<-END
		#!/bin/sh
		[ "\$1" != --verify ] || exit 0
		shift 4
		exec bwrap --ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 \\
			--proc /proc --bind "$HOME" "$HOME" --tmpfs /extra \\
			--ro-bind plan.json /snug/plan.json "\$@"
	END
	assert_status 1
	assert_schema selftest <<<"$output"
	output=$(with_verdict failed)
	assert_contains 'an altered copy is accepted' "the pid namespace is the host's" \
		'the root can be written' '/extra is mounted' 'secret is not hidden' '/dev/null is missing' \
		'the signing key is visible' 'SELFTEST_BAIT is set' 'left open came in' \
		'no seccomp filter' 'keyctl' "host's loopback can be reached" \
		'abstract socket of the host can be reached' 'open_files cannot be raised past'
}

@test "--status-fd reports the layers, then the exit status" {
	snugc -o plan.json .
	run snugx --status-fd 7 plan.json -- sh -c 'exit 9' 7>events
	assert_status 9
	split -l 1 events event.
	assert_schema status event.*
	assert_equal "$(jq -sc 'map(.event), .[1].status' events)" $'["started","exited"]\n9'
	assert_equal "$(jq -sc '.[0].layers | [paths(. == false)]' events)" '[["landlock"]]'
	assert_equal "$(jq -sr '.[0] | "signer: \(.signer)\ndigest: \(.digest)"' events)" \
		"$(snugx --verify plan.json)"
}

@test "--status-fd reports a shared network as it is" {
	snugc -p @net-host -o plan.json .
	snugx --status-fd 7 plan.json -- true 7>events
	assert_equal "$(jq -sc '.[0].layers.namespaces | [paths(. == false)]' events)" '[["net"]]'
}

@test "--status-fd names init while the command runs, and reports a signal" {
	snugc -o plan.json .
	background snugx --status-fd 7 plan.json -- sh -c 'readlink /proc/self/ns/pid >ns; exec sleep 99' 7>events
	wait_until test -s ns
	assert_equal "$(awk '/^NSpid/ { print $NF }' "/proc/$(jq .pid events)/status")" 1
	kill $!
	wait $! || true
	assert_equal "$(jq -s '.[1].status' events)" 143
}

@test "the command cannot write to --status-fd" {
	snugc -o plan.json .
	snugx --keep-fd 7 plan.json -- sh -c 'echo forged >&7' 7>events
	grep -q forged events
	run snugx --status-fd 7 plan.json -- sh -c 'echo forged >&7; echo forged >/proc/1/fd/7' 7>events
	assert_failure
	refute grep -q forged events
}

@test "--status-fd reports no start for a sandbox that was refused" {
	mkdir "$HOME/data"
	profile data 'ro = ["~/data"]'
	snugc -p data -o plan.json .
	rmdir "$HOME/data"
	run snugx --status-fd 7 plan.json -- true 7>events
	assert_status 125
	assert_equal "$(jq -c '[.event, .status]' events)" '["exited",125]'

	run snugx --status-fd 9 plan.json -- true 9>&-
	assert_status 125
	assert_contains 'not an open descriptor'
}
