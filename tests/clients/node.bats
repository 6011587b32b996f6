#!/usr/bin/env bats
# Node's libraries run real tests against a container's port, with no setting of their own.

load ../e2e/lib/common
load ../e2e/lib/engine
load clients

# node_tests FILE COUNT
node_tests() {
	cp "$BATS_TEST_DIRNAME/$1" .
	ln -s "$INSTALLED/node_modules" .
	run with_clients "node --test --test-reporter tap $1"
	assert_contains "# pass $2"
	assert_success
}

@test "dockerode" {
	node_tests dockerode.test.mjs 3
}

@test "Testcontainers" {
	node_tests testcontainers.test.mjs 6
}
