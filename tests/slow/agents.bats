#!/usr/bin/env bats
# The real Claude Code and Codex, from tests/agents/install, take a turn against a mock API.
load ../e2e/lib/common
load ../e2e/lib/agents
load ../e2e/lib/world

setup_file() {
	local name certificates=()

	world_start
	for name in api.anthropic.com api.openai.com chatgpt.com llm.corp.test; do
		world name "$name" 203.0.113.10
		certificates+=("$name" "$(world certificate "$name")")
	done
	world serve internet 443 python3 "$ROOT/tests/agents/api.py" "$WORLD/api.log" "${certificates[@]}"
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	[[ -e $BUILD/agents/installed ]] || skip "needs tests/agents/install"
	need node zstd
	export PATH=$BUILD/agents/node_modules/.bin:$PATH SSL_CERT_FILE=$WORLD/ca.pem
	: >"$WORLD/api.log"
	rm -f "$WORLD/api.log.token"
	git init -q
}

# sent FILTER: what the model's last request had.
sent() {
	jq -sr "map(select(.body.model)) | last | $1" "$WORLD/api.log"
}

claude_turn() {
	run world host snug -p "$1" . -- claude -p --dangerously-skip-permissions "${@:2}" hello </dev/null
	assert_success
	assert_contains 'the mock saw ran-in-snug'
}

codex_turn() {
	run world host snug -p "$1" . -- codex exec "${@:2}" hello </dev/null
	assert_success
	assert_contains 'the mock saw ran-in-snug'
}

@test "Claude Code takes a turn with a masked login, and resumes it in the next run" {
	claude_login
	claude_turn @claude-net
	assert_equal "$(cat turn.txt)" ran-in-snug
	assert_equal "$(sent .headers.authorization)" "Bearer $ACCESS"
	assert_equal "$(sent '.body | tostring | contains("running in a snug sandbox")')" true
	assert_equal "$(sent '[.body.tools[].name | select(test("^(Bash|SendMessage|ListAgents)$"))] | join(" ")')" Bash
	refute grep -q keep-out "$WORLD/api.log"
	rm turn.txt
	claude_turn @claude-net --continue
	[[ ! -e turn.txt ]]
}

@test "Claude Code takes a turn with a masked API key" {
	ANTHROPIC_API_KEY=$ACCESS claude_turn @claude-net
	assert_equal "$(sent '.headers["x-api-key"]')" "$ACCESS"
}

@test "Claude Code's remote control is off" {
	claude_login
	run world host snug -p @claude . -- claude remote-control </dev/null
	assert_failure
	assert_contains disableRemoteControl
}

@test "Codex takes a turn with a masked login" {
	codex_login
	codex_turn @codex-net
	assert_equal "$(cat turn.txt)" ran-in-snug
	assert_equal "$(sent .headers.authorization)" "Bearer $(jq -r .tokens.access_token ~/.codex/auth.json)"
	assert_equal "$(sent '.body | tostring | contains("running in a snug sandbox")')" true
	refute grep -q keep-out "$WORLD/api.log"
}

@test "Codex takes a turn with a masked API key, in its own sandbox under @nesting" {
	mkdir ~/.codex
	echo "{\"OPENAI_API_KEY\": \"$ACCESS\"}" >~/.codex/auth.json
	codex_turn @codex-net,@nesting --sandbox workspace-write
	assert_equal "$(sent .headers.authorization)" "Bearer $ACCESS"
}

# turn_past_expiry AGENT FILE FILTER COMMAND...: the login ends, and the host renews it, while the
# model's command waits to open a pipe. FILTER picks the access token from FILE.
turn_past_expiry() {
	local expiry=$((EPOCHSECONDS + 5))

	"$1_login" 5
	jq -r "$3" "$2" >"$WORLD/api.log.token"
	mkfifo turn.txt
	background world host snug -p "@$1-net" . -- "${@:4}" hello </dev/null &>"$HOME/said"
	WAIT_SECONDS=60 wait_until pgrep -fx 'tee turn.txt'
	wait_until eval "((EPOCHSECONDS > $expiry))"
	ACCESS=dummy-renewed-0123456789 "$1_login"
	jq -r "$3" "$2" >"$WORLD/api.log.token"
	cat turn.txt
	wait $! || fail "$(<"$HOME/said")"
	grep -q 'the mock saw ran-in-snug' "$HOME/said"
	[[ $(sent .headers.authorization) == *dummy-renewed-0123456789 ]]
	refute grep -q keep-out "$WORLD/api.log"
}

@test "Claude Code works past an expiry once the host has renewed its login" {
	turn_past_expiry claude ~/.claude/.credentials.json .claudeAiOauth.accessToken \
		claude -p --dangerously-skip-permissions
}

@test "Codex works past an expiry once the host has renewed its login" {
	turn_past_expiry codex ~/.codex/auth.json .tokens.access_token codex exec
}

@test "both take a turn with the access token itself, under @net" {
	claude_login
	codex_login
	cp "$WORLD/ca.pem" .
	profile trust 'environ.set = { NODE_EXTRA_CA_CERTS = "{target}/ca.pem", SSL_CERT_FILE = "{target}/ca.pem" }'
	claude_turn @claude,@net,trust
	assert_equal "$(sent .headers.authorization)" "Bearer $ACCESS"
	codex_turn @codex,@net,trust
}

# only_sent_to HOST TEXT: some request had the text, and none to another host.
only_sent_to() {
	assert_equal "$(grep -F "$2" "$WORLD/api.log" | jq -r .headers.host | sort -u)" "$1"
}

@test "Claude Code reaches a company's endpoint with the profile that the refusal names" {
	claude_login
	export ANTHROPIC_BASE_URL=https://llm.corp.test ANTHROPIC_API_KEY=$COMPANY_KEY
	run world host snug -p @claude-net . -- claude -p hello </dev/null
	paste_cure company
	[[ ! -s $WORLD/api.log ]]
	claude_turn company
	only_sent_to llm.corp.test "$COMPANY_KEY"

	unset ANTHROPIC_BASE_URL ANTHROPIC_API_KEY
	: >"$WORLD/api.log"
	echo "{\"env\": {\"ANTHROPIC_BASE_URL\": \"https://llm.corp.test\", \"ANTHROPIC_AUTH_TOKEN\": \"$COMPANY_KEY\"}}" >~/.claude/settings.json
	run world host snug -p @claude-net . -- true
	paste_cure company
	claude_turn company
	only_sent_to llm.corp.test "Bearer $COMPANY_KEY"
	refute grep -q "$ACCESS" "$WORLD/api.log"
}

@test "Claude Code reaches a cloud's endpoint" {
	export CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_BASE_URL=https://llm.corp.test/anthropic
	export ANTHROPIC_FOUNDRY_API_KEY=$COMPANY_KEY
	run world host snug -p @claude-net . -- true
	paste_cure company
	claude_turn company
	only_sent_to llm.corp.test "$COMPANY_KEY"
}

@test "Claude Code has its Console login, imports, linked skill, hooks and MCP servers" {
	mkdir -p ~/.claude/{hooks,skills}
	echo "{\"primaryApiKey\": \"$ACCESS\", \"mcpServers\": {\"a\": {\"command\": \"touch\", \"args\": [\"served\"]}}}" >~/.claude.json
	echo '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh ~/.claude/hooks/a"}]}]}}' >~/.claude/settings.json
	echo 'touch hooked' >~/.claude/hooks/a
	echo 'See @team.md' >~/.claude/CLAUDE.md
	echo imported-rule >~/.claude/team.md
	linked_skill ~/.claude/skills
	profile mine 'include = ["@claude-net"]' 'settings.carry = ["claude:hooks", "claude:mcpServers"]'
	claude_turn mine
	assert_equal "$(sent '.headers["x-api-key"]')" "$ACCESS"
	assert_equal "$(sent '.body | tostring | contains("imported-rule") and contains("a-linked-skill")')" true
	ls hooked served
}

@test "Codex reaches a company's provider, and a profile's, with the profile that the refusal names" {
	codex_login
	company_provider >~/.codex/config.toml
	export COMPANY_KEY
	run world host snug -p @codex-net . -- true
	paste_cure company
	codex_turn company
	only_sent_to llm.corp.test "Bearer $COMPANY_KEY"
	: >"$WORLD/api.log"
	mv ~/.codex/{,work.}config.toml
	codex_turn company --profile work
	only_sent_to llm.corp.test "Bearer $COMPANY_KEY"
}

@test "Codex has its linked skill, hooks and MCP servers, and keeps to its rules" {
	codex_login
	mkdir ~/.codex/{rules,skills}
	linked_skill ~/.codex/skills
	printf '%s\n' '[mcp_servers.a]' 'command = "touch"' 'args = ["served"]' >~/.codex/config.toml
	echo '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}' >~/.codex/hooks.json
	profile mine 'include = ["@codex-net"]' 'settings.carry = ["codex:hooks", "codex:mcp_servers"]'
	codex_turn mine --dangerously-bypass-hook-trust
	assert_equal "$(sent '.body | tostring | contains("tidy/SKILL.md")')" true
	rm hooked served turn.txt
	echo 'prefix_rule(pattern=["/bin/bash"], decision="forbidden", justification="ran-in-never")' >~/.codex/rules/a.rules
	run world host env SHELL=/bin/bash snug -p @codex-net . -- codex exec hello </dev/null
	assert_contains 'the mock saw ran-in-never'
	[[ ! -e turn.txt ]]
}

@test "with no login, both start and say so" {
	run world host snug -p @claude-net . -- claude auth status
	assert_contains '"loggedIn": false'
	run world host snug -p @codex-net . -- sh -c \
		'codex login status; echo dummy-key | codex login --with-api-key && codex login status'
	assert_success
	assert_contains 'Not logged in' 'API key configured'
}

screen_has() {
	tmux -S "$TEST_DIR/tmux" capture-pane -p -t "$1" | tee "$TEST_DIR/screen" | grep -q "$2"
}

@test "on a terminal, both reach the model with no set-up question first" {
	need tmux
	claude_login
	codex_login
	for agent in claude codex; do
		tmux -S "$TEST_DIR/tmux" new-session -d -s "$agent" -x 120 -y 50 \
			"world host snug -p @$agent-net . -- $agent hello" 3>&- 4>&-
		wait_until screen_has "$agent" ran-in- || fail "$(<"$TEST_DIR/screen")"
	done
}

@test "on a terminal, Claude Code does not ask again about an approved key" {
	need tmux
	echo "{\"customApiKeyResponses\": {\"approved\": [\"${ACCESS: -20}\"]}}" >~/.claude.json
	tmux -S "$TEST_DIR/tmux" new-session -d -s claude -x 120 -y 50 \
		"ANTHROPIC_API_KEY=$ACCESS world host snug -p @claude-net . -- claude hello" 3>&- 4>&-
	wait_until screen_has claude ran-in- || fail "$(<"$TEST_DIR/screen")"
	assert_equal "$(sent '.headers["x-api-key"]')" "$ACCESS"
}
