#!/usr/bin/env bats
# snugc why, snugc learn, and what is said of a missing command
load ../lib/common

# Saves the indented lines that the last `run` printed as the profile "advice".
take_advice() {
	sed -n 's/^  //p' <<<"$output" | profile advice
}

program() {
	mkdir -p "${1%/*}"
	printf '#!%s\n%s\n' "${3:-/bin/sh}" "$2" >"$1"
	chmod +x "$1"
}

@test "why names the grant that gives a path" {
	run snugc why /usr/bin
	assert_success
	assert_contains read-only 'ro /usr' @sys
	run snugc why --json --write ./new
	assert_success
	assert_schema why <<<"$output"
	assert_equal "$(jq -c .from <<<"$output")" '["@target-rw"]'
}

@test "the lines that why prints do grant the path" {
	local file

	mkdir -p "$HOME/a {b} \"c\"" "$HOME/real" "$HOME/work"
	echo hello | tee "$HOME/a {b} \"c\"/é" "$HOME/real/1" "$HOME/real/2" >"$HOME/real/3"
	ln -s real/1 "$HOME/.dotfile"
	ln -s ../real/2 "$HOME/work/link"
	ln -s "$HOME/real/3" link
	for file in "$HOME/a {b} \"c\"/é" "$HOME/.dotfile" "$HOME/work/link" ./link; do
		refute snug . -- cat "$file"
		run snugc why "$file"
		assert_status 1
		take_advice
		assert_equal "$(snug -p advice . -- cat "$file")" hello
		snugc why -p advice "$file"
	done
}

@test "why knows what is hidden, protected, moved or snug's own" {
	mkdir -p "$HOME/data" .git
	profile mine 'hide = ["{target}/.env"]' 'protect = ["{target}/.git"]' 'ro = ["~/data:/data"]'

	run snugc why -p mine .env
	assert_status 1
	assert_contains hidden mine
	refute_contains 'To grant'
	snugc why -p mine .git/config
	refute snugc why --write -p mine .git/config
	run snugc why -p mine "$HOME/data/x"
	assert_success
	assert_contains 'ro /data'
	run snugc why "$XDG_STATE_HOME/snug/signing_key"
	assert_status 1
	refute_contains 'To grant'
}

@test "why answers for a variable" {
	export FOO=bar
	snugc why LC_TIME
	run snugc why FOO
	assert_status 1
	take_advice
	assert_equal "$(snug -p advice . -- printenv FOO)" bar
	run snugc why -p advice FOO
	assert_success
	assert_contains advice
	refute_contains bar
}

@test "why answers for a host" {
	profile web 'allow_hosts = ["*.a.test"]'
	snugc why -p web https://b.a.test/page
	run snugc why -p web c.test:22
	assert_status 1
	take_advice
	snugc why -p web,advice c.test:22
}

@test "inside a sandbox, why answers from the running plan" {
	mkdir "$HOME/notes"
	profile notes 'ro = ["~/notes"]'
	profile tool "ro = [\"$BUILD/bin/snugc:/snug/bin/snugc\"]"

	run snug -p tool,notes . -- snugc why "$HOME/notes"
	assert_success
	assert_contains 'from notes'
	run snug -p tool . -- snugc why "$HOME/notes"
	assert_status 1
	assert_contains 'ro = ["~/notes"]'
}

@test "a missing command is reported with its host path and a line that grants it" {
	program "$HOME/.local/bin/plain" 'echo ran'
	program "$HOME/tools/real" 'echo ran'
	program "$PROJECT/node_modules/.bin/local" 'echo ran'
	program "$HOME/tools/shell" 'echo ran'
	program "$PROJECT/script" '' "$HOME/tools/shell"
	ln -s ../../tools/real "$HOME/.local/bin/linked"
	PATH=$HOME/.local/bin:$PROJECT/node_modules/.bin:$PATH

	for command in plain linked local ./script "$HOME/tools/real"; do
		run -127 snug . -- "$command"
		assert_contains "$(command -v "$command")"
		take_advice
		assert_equal "$(snug -p advice . -- "$command")" ran
	done
}

@test "no line is offered for a command that the host lacks, or that leads to a secret" {
	mkdir "$HOME/.ssh"
	echo key >"$HOME/.ssh/id"
	ln -s "$HOME/.ssh/id" planted

	for command in no-such-command ./planted; do
		run -127 snug . -- "$command"
		assert_contains either
		refute_contains 'ro ='
	done
	run -127 snug . -- sh -c 'exit 127'
	assert_output ''
}

@test "learn prints a profile under which the command works" {
	need strace
	mkdir -p "$HOME/data" "$HOME/out"
	echo hello | tee "$HOME/data/in put" >"$HOME/data/unused"
	program "$HOME/.local/bin/tool" 'echo ran'
	PATH=$HOME/.local/bin:$PATH
	program ./job 'echo started; cat ~/absent; tool; cat ../../data/in\ put; echo done >~/out/result'

	run --separate-stderr snugc learn . -- ./job
	assert_success
	assert_contains started
	[[ $output != *started* && $output != *absent* && $output != *unused* ]]
	refute test -e "$HOME/out/result"

	mkdir -p "$XDG_CONFIG_HOME/snug/profiles.d"
	echo "$output" >"$XDG_CONFIG_HOME/snug/profiles.d/learned.toml"
	run snug -p learned . -- ./job
	assert_success
	assert_contains ran hello
	assert_equal "$(cat "$HOME/out/result")" 'done'
}

@test "learn never suggests a store of secrets, under any name" {
	need strace
	mkdir -p "$HOME"/{.ssh,.config/gh,dotfiles/aws,other,shown/hidden}
	touch "$HOME"/{.ssh/config,.config/gh/hosts.yml,dotfiles/aws/config,other/.env,.bashrc,plain,shown/hidden/a}
	ln -s dotfiles/aws "$HOME/.aws"
	ln -s .ssh/config "$HOME/innocent"
	ln -s "$HOME/.ssh/config" planted
	profile mine 'ro = ["~/shown"]' 'hide = ["~/shown/hidden"]'

	# shellcheck disable=SC2016
	run --separate-stderr snugc learn --json -p mine . -- sh -c 'cat planted; cd
		cat plain .ssh/config .config/gh/hosts.yml dotfiles/aws/config innocent other/.env
		cat .local/state/snug/signing_key; ls .config dotfiles other; cat shown/hidden/a'
	assert_success
	assert_schema learn <<<"$output"
	assert_equal "$(jq -c '.ro + .rw + .symlink | map(select(tostring | test("~")))' <<<"$output")" '["~/plain"]'
	assert_contains 'may hold secrets' 'hides or protects'
}

@test "learn and why know a store that was moved, or that no list has" {
	need strace
	mkdir -p "$HOME"/{.ssh,dotfiles/ssh,keys,settings/gh,secrets/deep,.config/tool,.config/open}
	touch "$HOME"/{dotfiles/ssh/work,keys/ring,settings/gh/hosts.yml,secrets/deep/db,.config/{tool,open}/login}
	chmod 600 "$HOME/.config/tool/login"
	ln -s ../dotfiles/ssh/work "$HOME/.ssh/work"
	export GNUPGHOME=$HOME/keys XDG_CONFIG_HOME=$HOME/settings

	run --separate-stderr snugc learn --json . -- sh -c 'cd; ls .config/tool
		cat dotfiles/ssh/work keys/ring settings/gh/hosts.yml secrets/deep/db .config/tool/login .config/open/login'
	assert_equal "$(jq -c '.ro | map(select(test("~")))' <<<"$output")" '["~/.config/open/login"]'

	run snugc why "$HOME/.config/open/login"
	refute_contains 'Take care'
	for path in dotfiles/ssh/work dotfiles keys/ring settings/gh secrets/deep/db .config/tool/login; do
		run snugc why "$HOME/$path"
		assert_contains 'Take care'
	done
}

@test "a name that the command chose cannot add a line to the profile" {
	need strace
	touch "$HOME/"$'a\nrw = ["~"]\n#' "$HOME/b\",\"~"

	run --separate-stderr snugc learn . -- cat "$HOME/"$'a\nrw = ["~"]\n#' "$HOME/b\",\"~"
	assert_success
	echo "$output" >learned.toml
	run snugc --dry-run --json -f learned.toml -p learned
	assert_equal "$(jq -r '.facts[] | select(.from == ["learned"] and (.subject | test("~"))) | .kind + " " + .subject' <<<"$output")" \
		'ro ~/b","~'
}

@test "learn says why it cannot trace" {
	need strace
	run snugc learn -p @strict . -- true
	assert_status 65
	assert_contains ptrace @strict
	run snugc learn -p @safe-commands . -- true
	assert_status 65
	assert_contains @safe-commands
}
