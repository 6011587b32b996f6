#!/usr/bin/env bats
# An agent's requests and keys go where they go on the host, or the run is refused.
# shellcheck disable=SC2016,SC2030,SC2031 # the shell inside expands these; a test is a subshell
load ../lib/common
load ../lib/agents

setup() {
	common_setup
	mkdir ~/.claude ~/.codex
	profile corp 'allow_hosts = ["llm.corp.test"]'
}

refused() {
	run "${@:2}" -- true
	assert_status 125
	assert_contains "$1"
	refute_contains "$COMPANY_KEY"
}

silent() {
	run "$@" -- true
	assert_success
	assert_output ''
}

@test "a saved plan is refused when it would take a company's key to the vendor, and the cure works" {
	snugc -p @claude-net --portable -o ~/plan.json . 2>/dev/null
	export ANTHROPIC_API_KEY=$COMPANY_KEY
	silent snugx ~/plan.json
	ANTHROPIC_BASE_URL=https://api.anthropic.com/ silent snugx ~/plan.json
	for url in https://api.anthropic.com@llm.corp.test https://LLM.corp.test:443/api.anthropic.com; do
		ANTHROPIC_BASE_URL=$url refused "would take that server's key" snugx ~/plan.json
	done
	paste_cure company
	export ANTHROPIC_BASE_URL=https://llm.corp.test/v1
	run snug -p company . -- sh -c 'echo $ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY'
	assert_output 'https://llm.corp.test/v1 snug-secret-ANTHROPIC_API_KEY-placeholder'
	silent snug -p @claude .
	ANTHROPIC_BASE_URL=llm.corp.test refused 'names no server' snugx ~/plan.json

	# A stronger setting does not make the key the vendor's.
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://api.anthropic.com"}}' >~/.claude/settings.json
	refused "would take that server's key" snugx ~/plan.json
}

@test "a key that stays out is not replaced by the login" {
	claude_login
	printf '\xef\xbb\xbf{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}\r\n' >~/.claude/settings.json
	silent snug -p @claude,corp .
	ANTHROPIC_AUTH_TOKEN=$COMPANY_KEY refused 'from_env = "ANTHROPIC_AUTH_TOKEN"' snug -p @claude,corp .
	echo "{\"apiKeyHelper\": \"echo $COMPANY_KEY\", \"env\": {\"ANTHROPIC_BASE_URL\": \"https://llm.corp.test\"}}" >~/.claude/settings.json
	refused from_command snug -p @claude,corp .
	echo "{\"env\": {\"ANTHROPIC_BASE_URL\": \"https://llm.corp.test\", \"ANTHROPIC_AUTH_TOKEN\": \"$COMPANY_KEY\"}}" >~/.claude/settings.json
	refused 'json_key = "env.ANTHROPIC_AUTH_TOKEN"' snug -p @claude-net .
	paste_cure company
	silent snug -p company .
	assert_equal "$(find_inside company "$COMPANY_KEY")" ''
}

@test "a key for the vendor that stays out is announced, if there is a network" {
	profile vendor 'allow_hosts = ["api.anthropic.com", "api.openai.com"]'
	echo '{"OPENAI_API_KEY": "keep-out-0123"}' >~/.codex/auth.json
	export ANTHROPIC_API_KEY=keep-out-0123
	silent snug -p @claude,@codex .
	silent snug -p @claude-net,@codex-net .
	run snug -p @claude,@codex,vendor . -- true
	assert_success
	assert_contains secrets.ANTHROPIC_API_KEY secrets.CODEX_LOGIN_KEY
}

@test "an endpoint that cannot be reached is announced with its line" {
	ANTHROPIC_BASE_URL=https://llm.corp.test:8443/secret-path run snug -p @claude-net . -- true
	assert_contains 'allow_hosts = ["llm.corp.test:8443"]'
	refute_contains secret-path
	export ANTHROPIC_BASE_URL=http://localhost:4000
	run snug -p @claude-net . -- true
	assert_contains 'host_ports = [4000]'
	profile port 'host_ports = [4000]'
	silent snug -p @claude,port .
	ANTHROPIC_AUTH_TOKEN=$COMPANY_KEY refused environ.inherit.ANTHROPIC_AUTH_TOKEN snug -p @claude,port .
}

@test "an endpoint that cannot go in stops a run that has a network" {
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}' >~/.claude/settings.json
	silent snug -p @claude,corp .
	profile own 'files = [{ at = "~/.claude/settings.json", text = "{}" }]'
	refused 'env.ANTHROPIC_BASE_URL cannot go in' snug -p @claude,corp,own .
	echo '{"env":' >~/.claude/settings.json
	refused 'not JSON' snug -p @claude,corp .
	: >~/.claude/settings.json
	ANTHROPIC_UNIX_SOCKET=/run/a refused ANTHROPIC_UNIX_SOCKET snug -p @claude,corp .
	echo 'export OPENAI_BASE_URL="https://llm.corp.test"' >~/.codex/.env
	refused 'OPENAI_BASE_URL cannot go in' snug -p @codex,corp .
}

@test "omitting the endpoint leads to the vendor, but never with the company's key" {
	profile vendor 'settings.omit = ["claude:ANTHROPIC_BASE_URL"]'
	profile key 'environ.inherit.ANTHROPIC_API_KEY = true'
	export ANTHROPIC_BASE_URL=https://llm.corp.test
	run snug -p @claude-net,vendor . -- sh -c 'echo "[$ANTHROPIC_BASE_URL]"'
	assert_output '[]'
	export ANTHROPIC_API_KEY=$COMPANY_KEY
	refused "would take that server's key" snug -p @claude-net,vendor .
	refused 'would send ANTHROPIC_API_KEY' snug -p @claude,corp,vendor,key .
}

@test "a project's own endpoint keeps the key from the vendor too" {
	mkdir .claude
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}' >.claude/settings.local.json
	silent snug -p @claude-net .
	ANTHROPIC_API_KEY=$COMPANY_KEY refused 'settings.local.json sets ANTHROPIC_BASE_URL' snug -p @claude-net .
	refute_contains corp.test
}

@test "a cloud's provider goes in with its region, and its login is announced" {
	export AWS_REGION=eu-west-1 AWS_SECRET_ACCESS_KEY=keep-out
	run snug -p @claude . -- sh -c 'echo "[$AWS_REGION]"'
	assert_output '[]'
	echo '{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}' >~/.claude/settings.json
	run snug -p @claude-net . -- sh -c 'env; cat ~/.claude/settings.json'
	assert_contains AWS_REGION=eu-west-1 '"CLAUDE_CODE_USE_BEDROCK": 1' 'cannot be masked' \
		'allow_hosts = ["bedrock-runtime.eu-west-1.amazonaws.com"]'
	refute_contains keep-out
	export AWS_BEARER_TOKEN_BEDROCK=$COMPANY_KEY
	refused secrets.AWS_BEARER_TOKEN_BEDROCK snug -p @claude-net .
	paste_cure company
	silent snug -p company .
	rm ~/.claude/settings.json
	CLAUDE_CODE_USE_VERTEX=true CLOUD_ML_REGION=global run snug -p @claude-net . -- true
	assert_contains 'allow_hosts = ["aiplatform.googleapis.com"]'
}

@test "Codex's provider goes in, and no way to name one takes its key to the vendor" {
	echo "{\"OPENAI_API_KEY\": \"$COMPANY_KEY\"}" >~/.codex/auth.json
	silent snug -p @codex-net .
	OPENAI_BASE_URL=https://llm.corp.test refused "would take that server's key" snug -p @codex-net .
	company_provider >~/.codex/config.toml
	refused "would take that server's key" snug -p @codex-net .
	printf '[profiles.a]\nopenai_base_url = "https://llm.corp.test"\n' >~/.codex/config.toml
	refused 'by profiles.a' snug -p @codex-net .
	echo 'openai_base_url = "https://llm.corp.test"' >~/.codex/config.toml
	refused 'by openai_base_url' snug -p @codex-net .
	paste_cure company
	run snug -p company . -- sh -c 'cat ~/.codex/auth.json ~/.codex/config.toml'
	assert_contains snug-secret-CODEX_LOGIN_KEY llm.corp.test
	refute_contains "$COMPANY_KEY" 'snug agent'

	rm ~/.codex/auth.json
	{ company_provider && echo "experimental_bearer_token = \"$COMPANY_KEY\""; } >~/.codex/config.toml
	refused env_key snug -p @codex,corp .
	assert_equal "$(find_inside @codex "$COMPANY_KEY")" ''
}

@test "Codex's profiles go in, and a plan without a place for one does not use another server" {
	snugc -p @codex-net -o ~/plan.json .
	echo 'model = "small"' >~/.codex/fast.config.toml
	run snugx ~/plan.json -- true
	assert_success
	assert_contains 'fast.config.toml stays out'
	company_provider >~/.codex/work.config.toml
	refused 'work.config.toml cannot go in' snugx ~/plan.json
	run snug -p @codex-net . -- sh -c 'cat ~/.codex/*.config.toml'
	assert_contains small llm.corp.test
	refute_contains 'snug agent'
	echo "experimental_bearer_token = \"$COMPANY_KEY\"" >>~/.codex/work.config.toml
	refused 'settings.omit = ["codex:work.config.toml"]' snug -p @codex-net .
	profile unused 'settings.omit = ["codex:work.config.toml"]'
	silent snug -p @codex-net,unused .
}

@test "a project's settings count in the directory where the command starts, and above it" {
	mkdir -p a/.claude a/b other $'\xff'
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}' >a/.claude/settings.json
	snugc init -y -p @claude-net
	snugc -o ~/plan.json
	export ANTHROPIC_API_KEY=$COMPANY_KEY
	cd other && silent snug
	cd ../a && refused 'a/.claude/settings.json sets ANTHROPIC_BASE_URL' snug
	cd b && refused 'a/.claude/settings.json sets ANTHROPIC_BASE_URL' snug
	refused 'a/.claude/settings.json sets ANTHROPIC_BASE_URL' snugx --cwd ./a/ ~/plan.json
	cd "$PROJECT"/$'\xff' && refused 'not UTF-8' snug
	unset ANTHROPIC_API_KEY
	silent snug
}

@test "Codex distrusts the directory where the command starts, if it does on the host" {
	mkdir sub other
	echo "projects.'$PROJECT/sub'.trust_level = 'untrusted'" >~/.codex/config.toml
	snugc init -y -p @codex
	cd other && run snug -- cat ~/.codex/config.toml
	assert_contains '"trusted"'
	cd ../sub && run snug -- cat ~/.codex/config.toml
	assert_contains '"untrusted"'
	refute_contains '"trusted"'
}

@test "Claude Code has the host's choices for the directory where the command starts" {
	mkdir sub
	echo "{\"projects\": {\"$PROJECT/sub\": {\"disabledMcpServers\": [\"mail\"]}}}" >~/.claude.json
	snugc init -y -p @claude
	cd sub
	assert_equal "$(snug -- cat ~/.claude.json | jq -c '.projects[env.PWD].disabledMcpServers')" '["mail"]'
}
