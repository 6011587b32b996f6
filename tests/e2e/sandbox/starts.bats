#!/usr/bin/env bats
# tests/mutate/run requires that this passes with each mutation.
load ../lib/common

@test "a plain sandbox starts, and runs its command" {
	run --separate-stderr snug . -- echo started
	assert_success
	assert_output started
}
