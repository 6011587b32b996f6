#!/usr/bin/env bats
# Random histories of review. FULL_SIZE=1 tries 2,000 of them.
load ../e2e/lib/common

setup() { TEST_TIMEOUT=$((FULL_SIZE ? 14400 : 400)) common_setup; }

@test "random edits, applies, discards, undos and kills lose neither side's work" {
	need git strace
	run python3 -B "$ROOT/tests/slow/lib/review-model.py" 1 $((FULL_SIZE ? 2000 : 30)) 1
	assert_success
	echo "# $output" >&3
	refute_contains ' 0 runs' ' 0 applies' ' 0 discards' ' 0 undos' ' 0 kills'
}
