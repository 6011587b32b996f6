#!/usr/bin/env bats
# The settings that an administrator keeps in /etc. This file has a mount namespace of its own.
load ../lib/common
load ../lib/agents

setup() {
	common_setup
	mkdir -p "$TEST_DIR"/etc/{claude-code/managed-settings.d,codex}
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}' >"$TEST_DIR/etc/claude-code/managed-settings.d/a.json"
	echo 'openai_base_url = "https://llm.corp.test"' >"$TEST_DIR/etc/codex/managed_config.toml"
	profile corp 'allow_hosts = ["llm.corp.test"]'
}

managed() {
	# shellcheck disable=SC2016 # the shell in the namespace expands these
	run unshare -m sh -c 'mount -t overlay overlay -o "lowerdir=$0/etc:/etc" /etc && exec "$@"' "$TEST_DIR" "$@"
}

@test "a managed endpoint goes in, and its key does not go to the vendor" {
	for agent in claude codex; do
		managed snug -p "@$agent,corp" . -- grep -rlsq llm.corp.test /etc/claude-code /etc/codex
		assert_success
		assert_output ''
		managed env ANTHROPIC_API_KEY="$COMPANY_KEY" CODEX_API_KEY="$COMPANY_KEY" snug -p "@$agent-net" . -- true
		assert_status 125
		assert_contains "would take that server's key"
		profile bare "agents = [\"$agent\"]"
		managed snug -p bare,corp . -- true
		assert_status 125
		assert_contains 'cannot go in'
	done
}
