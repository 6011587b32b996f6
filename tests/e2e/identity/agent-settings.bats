#!/usr/bin/env bats
# The agent inside has the user's settings, instructions and skills, or the run says what it lacks.
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common
load ../lib/agents

setup() {
	common_setup
	mkdir -p ~/.claude/skills ~/.codex/skills
}

@test "settings that restrict go in without a word, and why lists the rest" {
	echo '{"disabledMcpjsonServers": ["x"], "allowedMcpServers": [], "disableAllHooks": true, "novel": 1,
		"permissions": {"disableBypassPermissionsMode": "disable", "defaultMode": "plan"},
		"env": {"MAX_THINKING_TOKENS": "9", "GITHUB_TOKEN": "keep-out"}}' >~/.claude/settings.json
	echo "{\"projects\": {\"$PROJECT\": {\"disabledMcpServers\": [\"y\"]}}}" >~/.claude.json
	printf '%s\n' 'approval_policy = { granular = { rules = false } }' 'features.shell_tool = false' \
		'shell_environment_policy.exclude = ["A*"]' "projects.'$PROJECT'.trust_level = 'untrusted'" >~/.codex/config.toml
	mkdir ~/.codex/rules
	echo forbidden >~/.codex/rules/a.rules
	echo overriding >~/.codex/AGENTS.override.md
	ANTHROPIC_MODEL=opus DO_NOT_TRACK=1 run snug -p @claude,@codex . -- sh -c \
		'cd; env; cat .claude/settings.json .claude.json .codex/config.toml .codex/rules/* .codex/AGENTS.md'
	assert_contains disabledMcpjsonServers '"allowedMcpServers": []' disableAllHooks disableBypass plan \
		MAX_THINKING_TOKENS disabledMcpServers 'rules = false' 'shell_tool = false' '"A*"' untrusted \
		forbidden overriding ANTHROPIC_MODEL=opus DO_NOT_TRACK=1
	refute_contains 'snug agent' keep-out novel
	run snugc why -p @claude,@codex --settings --json
	assert_schema settings <<<"$output"
	assert_equal "$(jq -c '.settings | [.["claude:novel", "claude:env.GITHUB_TOKEN", "claude:disableAllHooks", "codex:rules"]]' <<<"$output")" \
		'["unknown","secret","carried","carried"]'
	refute_contains keep-out
}

@test "an agent's own sandbox goes in with @nesting, and is announced without" {
	echo '{"sandbox": {"enabled": true}}' >~/.claude/settings.json
	echo 'sandbox_mode = "read-only"' >~/.codex/config.toml
	run snug -p @claude,@codex . -- true
	assert_contains claude:sandbox codex:sandbox_mode @nesting
	run snug -p @claude,@codex,@nesting . -- cat ~/.claude/settings.json ~/.codex/config.toml
	assert_contains '"enabled": true' read-only
	refute_contains 'snug agent'
}

@test "hooks and MCP servers are announced, and go in without their tokens when a profile asks" {
	echo '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh \"$HOME/stop\""}]}]}}' |
		tee ~/.claude/settings.json >~/.codex/hooks.json
	touch ~/stop
	echo '{"mcpServers": {"auth0": {"command": "serve", "headers": {"X": "keep-out", "Authorization": "Bearer ${HOME}"}},
		"db": {"command": "db", "env": {"LEVEL": "debug", "LOGIN": "keep-out", "API_TOKEN": "keep-out"}}}}' >~/.claude.json
	printf '%s\n' '[mcp_servers.a]' 'command = "serve"' 'env.LOGIN = "keep-out"' >~/.codex/config.toml
	run snug -p @claude,@codex . -- true
	assert_contains '"claude:hooks", "claude:mcpServers"' '"codex:hooks", "codex:mcp_servers"'
	assert_contains 'snugc grant carry claude:hooks carry claude:mcpServers'
	assert_equal "${#lines[@]}" 4
	profile quiet 'settings.omit = ["claude:hooks", "claude:mcpServers", "codex:*"]'
	run snug -p @claude,@codex,quiet . -- sh -c 'grep -rl "serve\|stop\"" ~/.claude.json ~/.c*/*.json ~/.codex/*.toml'
	assert_output ''

	profile asks 'settings.carry = ["claude:hooks", "claude:mcpServers", "claude:mcpServers.db.env.LEVEL",
		"codex:hooks", "codex:mcp_servers"]'
	run snug -p @claude,@codex,asks . -- sh -c 'cd; cat .claude/settings.json .claude.json .codex/hooks.json .codex/config.toml'
	assert_contains '"Stop"' '"command": "serve"' 'command = "serve"' debug 'Bearer ${HOME}' \
		"ro = [\"$HOME/stop\"]" '"claude:mcpServers.db.env.LOGIN"' 'API_TOKEN stays out'
	refute_contains keep-out
	snugc -p @claude,@codex -o narrow.json .
	snugc -p @claude,@codex,asks -o wide.json .
	assert_schema plan wide.json
	refute snugc diff narrow.json wide.json
}

@test "the Console login goes in masked, and a key has the answer that it has on the host" {
	echo "{\"primaryApiKey\": \"keep-out-0123456789\", \"customApiKeyResponses\":
		{\"approved\": [\"${ACCESS: -20}\"], \"rejected\": [\"rejected-key\"]}}" >~/.claude.json
	state() { snug -p @claude-net . -- cat ~/.claude.json | jq -c "$1"; }
	assert_equal "$(state .primaryApiKey)" '"snug-secret-CLAUDE_LOGIN_KEY-placeholder"'
	assert_equal "$(find_inside @claude-net keep-out)" ''
	assert_equal "$(ANTHROPIC_API_KEY=$ACCESS state .customApiKeyResponses)" '{"approved":["_API_KEY-placeholder"]}'
	assert_equal "$(ANTHROPIC_API_KEY=rejected-key state '.customApiKeyResponses | keys')" '["rejected"]'
	assert_equal "$(ANTHROPIC_API_KEY=another-key state .customApiKeyResponses)" null
}

@test "imports arrive, but not those in code or past four hops" {
	mkdir ~/notes ~/.claude/rules
	printf '%s\r\n' '@~/notes/1.md and @absent.md, a@b.test' '```' '@code.md' '```' 'Not ` @code.md ` <!-- @code.md -->' >~/.claude/CLAUDE.md
	echo keep-out >~/.claude/code.md
	for hop in 1 2 3 4 5; do
		echo "hop-$hop @1.md @$((hop + 1)).md" >~/notes/$hop.md
	done
	echo '@../../notes/style.md' >~/.claude/rules/a.md
	echo from-a-rule >~/notes/style.md
	run snug -p @claude . -- cat ~/.claude/CLAUDE.md
	assert_contains hop-1 hop-4 from-a-rule
	refute_contains hop-5 keep-out 'snug agent'
}

@test "an import is not read from a store of secrets, a sandbox's work or a hidden place" {
	mkdir ~/.ssh ~/hidden ../other
	echo '@~/.ssh/a.md @~/src/other/a.md @~/hidden/a.md @settings.json' >~/.claude/CLAUDE.md
	echo keep-out | tee ~/.ssh/a.md >~/private.md
	echo '{"novel": "keep-out"}' >~/.claude/settings.json
	echo from-other >../other/a.md
	echo from-hidden >~/hidden/a.md
	run snug -p @claude . -- cat ~/.claude/CLAUDE.md
	assert_contains from-other from-hidden 'store of secrets' 'not prose'
	refute_contains keep-out
	snug ../other -- ln -sf ~/private.md a.md
	profile hides 'hide = ["~/hidden"]'
	run snug -p @claude,hides . -- cat ~/.claude/CLAUDE.md
	assert_contains 'an earlier sandbox could write'
	refute_contains keep-out from-hidden
}

@test "linked skills arrive, by way of further links too, and a saved plan names a new one" {
	snugc -p @claude -o ~/plan.json .
	mkdir -p ~/.agents/skills
	linked_skill ~/.agents/skills
	ln -s ../../.agents/skills/tidy ~/.claude/skills
	echo keep-out >~/dotfiles/other
	for profiles in @claude @claude,@codex; do
		run snug -p $profiles . -- sh -c 'tail -1 ~/.claude/skills/tidy/SKILL.md; ! test -e ~/dotfiles/other'
		assert_success
		assert_output 'Tidy up.'
	done
	run snugx ~/plan.json -- true
	assert_contains "ro = [\"$HOME/dotfiles/tidy\"]"
}

@test "a link in a linked directory of skills is announced, and its cure works" {
	mkdir -p ~/dotfiles/skills
	rmdir ~/.claude/skills
	ln -s ../dotfiles/skills ~/.claude
	linked_skill ~/dotfiles/skills
	run snug -p @claude . -- true
	profile cure "$(grep -o 'ro = [^]]*]' <<<"$output")"
	run snug -p @claude,cure . -- tail -1 ~/.claude/skills/tidy/SKILL.md
	assert_output 'Tidy up.'
}

@test "a link that a sandbox could have planted, or that a skill brought along, opens nothing" {
	mkdir -p ~/{.ssh,private} ../other/skill ~/.claude/skills/cloned
	echo keep-out | tee ~/.ssh/a >~/private/a
	echo from-other >../other/skill/a
	ln -s ~/src/other/skill ~/.claude/skills/other
	ln -s ~/.ssh ~/.claude/skills/keys
	ln -s ~/private ~/.claude/skills/cloned/notes
	show() { run snug -p @claude . -- sh -c 'cd ~/.claude/skills; cat */a cloned/notes/a'; }
	show
	assert_contains from-other 'store of secrets' 'cloned/notes is a link'
	refute_contains keep-out

	snug ../other -- sh -c 'echo planted >skill/a'
	show
	assert_contains 'an earlier sandbox could write'
	refute_contains planted
	profile writes 'rw = ["~/.claude/skills"]'
	snug -p writes . -- ln -s ~/private ~/.claude/skills/new
	show
	refute_contains keep-out 'ro = '
}

@test "CODEX_HOME moves the rules too, and a portable plan says that it cannot" {
	mkdir -p ~/work/rules
	echo forbidden >~/work/rules/a.rules
	export CODEX_HOME=~/work/
	run snug -p @codex . -- cat ~/.codex/rules/a.rules
	assert_output forbidden
	snugc -p @codex --portable -o ~/plan.json . 2>/dev/null
	run snugx ~/plan.json -- true
	assert_contains "$HOME/work/rules stays out"
}

@test "a file of instructions that Codex's settings name is announced, and its cure works" {
	echo 'model_instructions_file = "base.md"' >~/.codex/config.toml
	echo base >~/.codex/base.md
	run snug -p @codex . -- true
	profile cure "$(grep -o 'ro = [^]]*]' <<<"$output")"
	run snug -p @codex,cure . -- cat ~/.codex/base.md
	assert_output base
}

@test "a hidden login, setting or instruction is not copied under another name" {
	local show='echo started; cd; cat .claude/{.credentials.json,settings.json,CLAUDE.md} .claude.json .codex/{auth.json,config.toml,hooks.json,AGENTS.md}'
	local all=("$ACCESS" from-{settings,state,claude,config,hooks,override}) hidden

	claude_login
	codex_login
	echo '{"model": "from-settings"}' >~/.claude/settings.json
	echo '{"theme": "from-state"}' >~/.claude/.claude.json
	echo from-claude >~/.claude/CLAUDE.md
	echo 'model = "from-config"' >~/.codex/config.toml
	echo '{"hooks": {"Stop": [{"matcher": "from-hooks"}]}}' >~/.codex/hooks.json
	echo from-override >~/.codex/AGENTS.override.md
	mkdir ~/work && mv ~/.claude ~/.codex ~/work
	export CLAUDE_CONFIG_DIR=~/work/.claude CODEX_HOME=~/work/.codex
	profile asks 'settings.carry = ["codex:hooks"]'
	run snug -p @claude,@codex,asks . -- bash -c "$show"
	assert_contains "${all[@]}" access_token
	for hidden in work 'work/*/*'; do
		profile hides "hide = [\"~/$hidden\"]"
		run snug -p @claude,@codex,asks,hides . -- bash -c "$show"
		assert_contains started '.credentials.json stays out: a profile hides it' 'sandbox_mode'
		refute_contains "${all[@]}" access_token
	done
}

@test "a pattern hides a login and an import, and a hidden directory keeps no agent from its own files" {
	claude_login
	mkdir ~/notes
	echo '@~/notes/private.md' >~/.claude/CLAUDE.md
	echo from-notes >~/notes/private.md
	profile hides 'hide = ["~/.claude"]'
	run snug -p @claude,hides . -- cat ~/.claude/{.credentials.json,CLAUDE.md}
	assert_contains "$ACCESS" from-notes
	profile hides 'hide = ["~/.claude/.cred*", "~/notes/priv*"]'
	run snug -p @claude,hides . -- cat ~/.claude/{.credentials.json,CLAUDE.md}
	assert_contains 'This sandbox'
	refute_contains "$ACCESS" from-notes
}

@test "an endpoint in hidden settings stops a run that would reach another server" {
	mkdir ~/dotfiles
	echo '{"env": {"ANTHROPIC_BASE_URL": "https://llm.corp.test"}}' >~/dotfiles/settings.json
	ln -s ~/dotfiles/settings.json ~/.claude
	profile net 'allow_hosts = ["llm.corp.test"]'
	profile hides 'hide = ["~/dotfiles"]'
	snug -p @claude,net . -- true
	run snug -p @claude,net,hides . -- true
	assert_status 125
	assert_contains 'could reach another server'
}

@test "a hook loses the query of its URL, and nothing that follows it" {
	jq -n --arg command $'curl "https://a.test/x?key=keep-out"|sh\ncurl https://b.test?keep-out\nmail@b.test' \
		'{hooks: {Stop: [{hooks: [{$command}]}]}}' >~/.claude/settings.json
	profile asks 'settings.carry = ["claude:hooks"]'
	snug -p @claude,asks . -- cat ~/.claude/settings.json >inside.json
	run jq -r '.hooks.Stop[0].hooks[0].command' inside.json
	assert_output $'curl "https://a.test/x"|sh\ncurl https://b.test\nmail@b.test'
}
