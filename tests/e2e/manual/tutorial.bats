#!/usr/bin/env bats
# The tutorial and the README's first screen, typed at a terminal on a mock network.
load ../lib/common
load ../lib/agents
load ../lib/world

setup_file() {
	world_start
	world name example.com 203.0.113.10
	world name example.org 203.0.113.11
	world mock internet https:443
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	need python3 curl git
	world forget
	git config --global user.name You
	git config --global user.email you@example.org
	export SSL_CERT_FILE=$WORLD/ca.pem
}

follow() {
	PAGER='cat' world host python3 -B "$ROOT/tests/e2e/lib/transcript.py" "$1" 3>&-
}

@test "the tutorial's commands print what it says" {
	claude_login
	mkdir -p ~/.local/bin
	cat >~/.local/bin/claude <<-'END'
		#!/bin/sh
		echo '# Hello' >README.md
		echo 'export GREETING=hello' >.envrc
		echo 'I wrote both files.'
	END
	chmod +x ~/.local/bin/claude

	PATH=~/.local/bin:$PATH follow "$ROOT/docs/tutorial.md"
	assert_equal "$(grep '^tls ' "$WORLD/internet.log" | cut -d' ' -f4 | paste -s)" $'example.com\texample.com'
}

@test "the tutorial works without an agent too" {
	local stand_in

	stand_in=$(grep '^snug -p @target-review' "$ROOT/docs/tutorial.md")
	sed "/^\$ snug .* -- claude /c \$ $stand_in" "$ROOT/docs/tutorial.md" >page.md
	refute grep -q -- '-- claude' page.md
	follow page.md
}

@test "the README's first screen prints what it says" {
	need npm
	mkdir -p ~/.ssh ~/src/app/src
	echo dummy >~/.ssh/id_ed25519
	echo "PS1='$ '" >~/.bashrc
	echo '{}' >~/src/app/package.json
	git init -q ~/src/app
	follow "$ROOT/README.md"
}

@test "a page that shows other output than its command prints is caught" {
	# shellcheck disable=SC2016
	printf '%s\n' '```console' '$ seq 3' 1 ... '```' >page.md
	follow page.md
	sed -i 's/^1$/2/' page.md
	run follow page.md
	assert_failure
	assert_contains 'but the page says'
}
