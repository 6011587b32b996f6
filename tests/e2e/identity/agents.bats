#!/usr/bin/env bats
# What the agents are given. tests/slow/agents.bats runs the real programs.
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common
load ../lib/agents

# program FILE LINE...
program() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
	chmod +x "$1"
}

# A launcher that, like Codex's, needs the package beside it.
npm_package() {
	program "$1/@openai/codex/bin/codex.js" '#!/usr/bin/env node' 'require("@openai/codex-linux-x64")'
	program "$2/@openai/codex-linux-x64/index.js" 'console.log("started")'
}

@test "of Claude's login and settings, only the access token and harmless keys go in" {
	claude_login
	echo '{"model": "opus", "env": {"A": "keep-out"}, "apiKeyHelper": "keep-out", "hooks": {"a": "keep-out"},
		"permissions": {"allow": ["keep-out"], "deny": ["WebFetch"]}, "disableRemoteControl": false}' >~/.claude/settings.json
	echo '{"theme": "light", "primaryApiKey": "keep-out", "projects": {"/keep-out": {}}}' >~/.claude.json
	echo keep-out >~/.claude/history.jsonl
	mkdir ~/.claude/projects
	profile whole 'ro = ["{home}"]'
	for profiles in @claude @claude,whole; do
		assert_equal "$(find_inside $profiles "$ACCESS")" ~/.claude/.credentials.json
		assert_equal "$(find_inside $profiles keep-out)" ''
	done
	run --separate-stderr snug -p @claude . -- stat -c %a ~/.claude/.credentials.json
	assert_output 600
	run --separate-stderr snug -p @claude . -- cat ~/.claude/settings.json ~/.claude.json
	assert_equal "$(jq -sc 'add | [.model, .theme, .permissions.deny, .crossSessionInbound, .disableRemoteControl]' <<<"$output")" \
		'["opus","light",["WebFetch","SendMessage","ListAgents"],"refuse",true]'
}

@test "of Codex's login and settings, only the access token and harmless keys go in" {
	codex_login
	printf '%s\r\n' 'model = "a\"b"' 'notify = ["keep-out"]' 'sandbox_mode = "read-only"' \
		'[mcp_servers.a]' 'model = "keep-out"' >~/.codex/config.toml
	echo A=keep-out >~/.codex/.env
	profile quiet 'settings.omit = ["codex:.env", "codex:mcp_servers", "codex:notify"]'
	assert_equal "$(find_inside @codex "$ACCESS")" ~/.codex/auth.json
	assert_equal "$(find_inside @codex keep-out)" ''
	run snug -p @codex . -- cat ~/.codex/config.toml
	assert_contains 'model = "a\u0022b"' danger-full-access
	run snug -p @codex,@nesting,quiet . -- grep sandbox_mode ~/.codex/config.toml
	assert_output 'sandbox_mode = "read-only"'
}

@test "the token is on no disk, in no plan, and out of another run's reach" {
	claude_login
	snugc -p @claude -o plan.json .
	assert_schema plan plan.json
	mkfifo stop
	background snugx plan.json -- sh -c 'test -s ~/.claude/.credentials.json && touch started; cat stop'
	wait_until test -e started
	assert_equal "$(grep -rls -D skip "$ACCESS" "$TEST_DIR")" ~/.claude/.credentials.json
	run snug . -- sh -c 'cat ~/.claude/.credentials.json /proc/*/root/"$HOME"/.claude/.credentials.json'
	refute_contains "$ACCESS"
	echo >stop
}

@test "@claude-net and @codex-net put a placeholder where the token was" {
	claude_login
	codex_login
	assert_equal "$(find_inside @claude-net,@codex-net "$ACCESS")" ''
	assert_equal "$(find_inside @claude-net,@codex-net keep-out)" ''
	snug -p @claude-net,@codex-net . -- sh -c \
		'grep -q "$CLAUDE_LOGIN" ~/.claude/.credentials.json && grep -q "$CODEX_LOGIN" ~/.codex/auth.json'
	snugc -p @claude-net -o masked.json .
	snugc -p @claude -o readable.json .
	run snugc diff masked.json readable.json
	assert_status 1
}

@test "a login that is about to expire is a warning" {
	claude_login
	codex_login
	run snug -p @claude,@codex . -- true
	assert_output ''
	claude_login 600
	codex_login -5
	run snug -p @claude,@codex . -- true
	assert_success
	assert_contains "claude's login expires in 10 minutes" "codex's login has expired"
}

@test "an agent with no login starts, can save one, and the host does not get it" {
	for profiles in @claude,@codex @claude-net,@codex-net; do
		run snug -p $profiles . -- sh -ec 'cd; for file in .claude/.credentials.json .codex/auth.json; do
			test ! -e $file; echo {} >$file; done
			for file in .claude.json .claude/settings.json .codex/config.toml; do
			echo {} >$file.new; mv $file.new $file; done'
		assert_success
		assert_output ''
	done
	[[ ! -e ~/.claude && ! -e ~/.codex ]]
}

@test "a broken file is left out with a warning that does not quote it" {
	mkdir ~/.claude ~/.codex
	echo '{"a": keep-out' | tee ~/.claude/.credentials.json >~/.codex/config.toml
	printf '\xef\xbb\xbf{"model": "opus"}\r\n' >~/.claude/settings.json
	run snug -p @claude,@codex . -- grep model ~/.claude/settings.json
	assert_success
	assert_contains 'not JSON' 'not TOML' opus
	refute_contains keep
}

@test "CLAUDE_CONFIG_DIR and CODEX_HOME say where the host's login is" {
	claude_login
	codex_login
	mv ~/.claude ~/one
	mv ~/.codex ~/two
	CLAUDE_CONFIG_DIR=~/one CODEX_HOME=~/two run find_inside @claude,@codex "$ACCESS"
	assert_contains .claude/.credentials.json .codex/auth.json
}

@test "skills and plugins are read-only, and conversations last for this target alone" {
	mkdir -p ~/.claude/{skills,plugins,projects/keep-out} ~/other
	echo skill >~/.claude/skills/a
	run snug -p @claude . -- sh -c 'cd ~/.claude; cat skills/a; touch skills/a plugins/b projects/talk'
	assert_contains skill "skills/a': Read-only" "plugins/b': Read-only"
	assert_equal "$(snug -p @claude . -- ls ~/.claude/projects)" talk
	assert_equal "$(snug -p @claude ~/other -- ls ~/.claude/projects)" ''
}

@test "the instructions are the user's own, and then what --explain says of this sandbox" {
	mkdir ~/.claude
	echo 'Use tabs.' >~/.claude/CLAUDE.md
	profile one 'allow_hosts = ["one.test"]'
	for profiles in @claude,@codex @claude,@codex,one; do
		run snug -p $profiles . -- cat ~/.claude/CLAUDE.md
		assert_contains 'Use tabs.' "$(snugc --explain -p $profiles .)"
	done
	run snug -p @codex,one . -- cat ~/.codex/AGENTS.md
	assert_contains one.test
}

@test "instructions are not read through a link that the sandbox can change" {
	mkdir ~/.claude
	echo keep-out >~/private
	ln -s ~/private notes.md
	ln -s "$PROJECT/notes.md" ~/.claude/CLAUDE.md
	run snug -p @claude . -- cat ~/.claude/CLAUDE.md
	assert_contains 'the sandbox can change it'
	refute_contains keep-out
}

@test "the program starts as its own installer left it, and its neighbours stay out" {
	program ~/.local/share/claude/versions/1.0 '#!/bin/sh' 'echo started'
	program ~/.local/bin/other keep-out
	ln -s ../share/claude/versions/1.0 ~/.local/bin/claude
	PATH=~/.local/bin:$PATH
	run snug -p @claude . -- claude
	assert_output started
	assert_equal "$(find_inside @claude keep-out)" ''
}

@test "--portable warns unless the plan will find the program" {
	run snugc -p @claude --portable -o plan.json .
	assert_contains 'claude is not installed here'
	program ~/tools/claude '#!/bin/sh' 'echo started'
	PATH=~/tools:$PATH
	run snugc -p @claude --portable -o plan.json .
	assert_contains 'is left out'
	profile tools 'ro = ["~/tools"]'
	run snugc -p @claude,tools --portable -o plan.json .
	assert_contains 'will not be found'
	profile tools 'ro = ["~/tools"]' "$(grep -o 'environ.merge.*' <<<"$output")"
	run snugc -p @claude,tools --portable -o ~/plan.json .
	assert_output ''
	run snugx ~/plan.json -- claude
	assert_output started
}

@test "Codex has its whole release, and unpacked by hand, none of its neighbours" {
	local release

	for release in ~/.codex/packages/standalone/releases/1.0 ~/opt; do
		program "$release/bin/codex" '#!/bin/sh' "cat $release/codex-resources/bwrap $release/bin/codex-host $release/other"
		program "$release/codex-resources/bwrap" resource
		program "$release/bin/codex-host" host
		program "$release/other" "other-in-${release##*/}"
		mkdir -p ~/.local/bin
		ln -sf "$release/bin/codex" ~/.local/bin
		PATH=~/.local/bin:$PATH snug -p @codex . -- codex >>seen 2>&1 || true
	done
	run cat seen
	assert_contains $'resource\nhost\nother-in-1.0\nresource\nhost'
	refute_contains other-in-opt
}

@test "the program starts as npm left it, with a Node from the home" {
	need node
	npm_package ~/.nvm/lib/node_modules ~/.nvm/lib/node_modules
	program ~/.nvm/bin/node '#!/bin/sh' 'echo own node' "exec $(command -v node) \"\$@\""
	ln -s ../lib/node_modules/@openai/codex/bin/codex.js ~/.nvm/bin/codex
	PATH=~/.nvm/bin:$PATH run snug -p @codex . -- codex
	assert_output $'own node\nstarted'
}

@test "the program starts as pnpm left it, and behind a version manager's shim" {
	local store=~/.pnpm/global/.pnpm

	need node
	npm_package $store/codex/node_modules $store/linux/node_modules
	ln -s ../../../linux/node_modules/@openai/codex-linux-x64 $store/codex/node_modules/@openai
	program ~/.pnpm/codex '#!/bin/sh' \
		'exec "$basedir/node" "$basedir/global/.pnpm/codex/node_modules/@openai/codex/bin/codex.js"'
	PATH=~/.pnpm:$PATH run snug -p @codex . -- codex
	assert_output started

	program ~/.asdf/codex '#!/bin/sh' 'exec asdf exec "codex" "$@"'
	program ~/.asdf/asdf '#!/bin/sh' "echo $store/codex/node_modules/@openai/codex/bin/codex.js"
	PATH=~/.asdf:$PATH run snug -p @codex . -- codex
	assert_output started
}

@test "a claude of the sandbox's making grants nothing" {
	program ~/private '#!/bin/sh' 'echo keep-out'
	mkdir -p node_modules/.bin
	ln -s ~/private node_modules/.bin/claude
	PATH=$PROJECT/node_modules/.bin:$PATH run find_inside @claude keep-out
	assert_output ''
	mkdir ~/bin
	ln -s "$PROJECT/node_modules/.bin/claude" ~/bin
	PATH=~/bin:$PATH run find_inside @claude keep-out
	assert_output ''
}

@test "the example of a reviewed agent keeps its changes aside" {
	cp "$ROOT/examples/reviewed-agent/agent.toml" "$TEST_DIR"
	snugc allow "$TEST_DIR/agent.toml"
	snug -f "$TEST_DIR/agent.toml" -p reviewed-agent . -- sh -c 'echo new >file'
	[[ ! -e file ]]
	snugc why -f "$TEST_DIR/agent.toml" -p reviewed-agent registry.npmjs.org
	refute snugc why -f "$TEST_DIR/agent.toml" -p reviewed-agent example.org
	snugc changes apply
	assert_equal "$(cat file)" new
}
