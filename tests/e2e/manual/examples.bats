#!/usr/bin/env bats
# examples/team and examples/fresh-plan
load ../lib/common

commit() {
	git add -A && git -c user.name=t -c user.email=t@example.org commit -qm "$1"
}

sign_team_plan() {
	snugc key show >signer.pub
	snugc allow snug.toml
	snugc --portable -f snug.toml -p team -o plan.json
}

team_repository() {
	cp -r "$ROOT/examples/team/." .
	git init -qb main
	sign_team_plan
	commit 'Add a plan'
}

@test "the committed plan runs for a teammate once they have joined" {
	cp -r "$ROOT/examples/team/." .
	git init -q
	run snugx plan.json -- ./test
	assert_status 125

	./join
	run snugx plan.json -- ./test
	assert_output "tests passed in the sandbox, as $USER"
	refute snugx plan.json -- sh -c 'echo >>ci'
}

@test "git shows a change of the plan as a change of its table" {
	team_repository
	./join
	echo 'ro = ["/sys"]' >>snug.toml
	sign_team_plan

	run git diff plan.json
	grep -Eq '^\+  ro +/sys +team$' <<<"$output"
	refute_contains sshsig
}

@test "the CI check passes, flags a widening, and fails on a stale plan or a new signer" {
	local author=$HOME

	team_repository
	git checkout -qb change
	use_home "$TEST_DIR/ci"
	run ./ci main
	assert_success
	assert_contains 'is unchanged' 'tests passed'

	echo 'ro = ["/sys"]' >>snug.toml
	run ./ci main
	assert_status 1
	assert_contains stale

	(use_home "$author" && sign_team_plan)
	run ./ci main
	assert_status 2
	assert_contains 'gets wider' /sys

	(use_home "$TEST_DIR/stranger" && sign_team_plan)
	run ./ci main
	assert_status 1
	assert_contains untrusted
}

# step NAME: runs that step's script of the workflow, as GitHub does.
step() {
	awk -v name="      - name: $1" '
		/^      - |^  [^ ]/ { on = $0 == name; body = 0 }
		body { print }
		on && sub(/^ *run: \|?/, "") { body = 1; print }
	' "$ROOT/examples/team/.github/workflows/sandbox.yml" | grep -v '^ *#' >"$TEST_DIR/step"
	: >"$GITHUB_OUTPUT"
	bash -e "$TEST_DIR/step"
}

@test "the workflow checks, comments and runs, with the script, the key and the ceiling of the base" {
	local author=$HOME check='Check the plan, and run the tests in it'

	team_repository
	snugc --portable -p @net -o ceiling.json
	commit 'Add a ceiling'
	BASE=$(git rev-parse HEAD)
	export BASE RUNNER_TEMP=$TEST_DIR GITHUB_OUTPUT=$TEST_DIR/output GITHUB_STEP_SUMMARY=$TEST_DIR/summary
	echo 'allow_hosts = ["a.test"]' >>snug.toml
	sign_team_plan
	echo 'touch escaped' >ci
	use_home "$TEST_DIR/runner"
	run step "$check"
	assert_success
	assert_contains 'tests passed' ::warning::
	[[ ! -e escaped ]]

	mkdir "$TEST_DIR/bin"
	printf '#!/bin/sh\necho "$*"; cat\n' >"$TEST_DIR/bin/gh" && chmod +x "$TEST_DIR/bin/gh"
	COMMENT=$(sed 's/^comment=//' "$GITHUB_OUTPUT") NUMBER=7 PATH=$TEST_DIR/bin:$PATH run step Comment
	assert_output "pr comment 7 --body-file -"$'\n'"$(cat "$GITHUB_STEP_SUMMARY")"
	assert_contains 'gets wider' a.test

	(use_home "$TEST_DIR/stranger" && sign_team_plan)
	run step "$check"
	assert_status 1
	assert_contains untrusted
	grep -q 'another signer' "$GITHUB_STEP_SUMMARY"

	echo 'ro = ["/sys"]' >>snug.toml
	(use_home "$author" && sign_team_plan && cp plan.json ceiling.json)
	run step "$check"
	assert_status 1
	assert_contains 'is not within' /sys
}

@test "the Makefile compiles the plan only when it is stale" {
	local first

	cp -r "$ROOT/examples/fresh-plan/." .
	snugc allow snug.toml
	make -s
	assert_equal "$(cat built.txt)" 'built in snug'
	first=$(stat -c '%i %y' plan.json)
	make -s
	assert_equal "$(stat -c '%i %y' plan.json)" "$first"

	echo 'tmpfs = ["/scratch"]' >>snug.toml
	refute make -s
	snugc allow snug.toml
	make -s
	grep -q /scratch plan.json
}
