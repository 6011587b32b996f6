#!/usr/bin/env bats
# snugc gc.
# shellcheck disable=SC2016,SC2088
load ../lib/common
load ../lib/changes

setup() {
	common_setup
	STORES=$XDG_DATA_HOME/snug/targets
	profile all 'include = ["@c", "@keep-caches", "@shell"]' 'cache = ["~/own"]'
}

# Leaves a megabyte in a kept cache of the project $1, and something in its other parts.
fill() {
	mkdir -p "$1"
	snug -p all "$1" -- sh -ec 'head -c 1048576 /dev/urandom >~/.cache/ccache/big
		echo line >/snug/history/bash; touch ~/own/file'
}

# Prints the result of a jq filter for the project $1, without removing anything.
ask() {
	snugc gc --dry-run --json | jq -r --arg target "$1" ".projects[] | select(.target == \$target) | $2"
}

remove_project() {
	cd && rm -rf "$PROJECT"
}

@test "it lists each project by its path, and removes only what belongs to those that are gone" {
	local before

	run snugc gc
	assert_output 'snug keeps nothing for any project.'
	fill "$PROJECT"
	fill ~/src/stays
	remove_project
	before=$(find "$STORES" 2>&1 | sort)
	run snugc gc --dry-run
	assert_contains "$PROJECT  (gone)" 'MiB  kept caches: would be removed' ~/src/stays
	assert_equal "$(find "$STORES" 2>&1 | sort)" "$before"
	snugc gc --dry-run --json | assert_schema gc
	assert_equal "$(ask "$PROJECT" '[.state, .bytes > 1048576, .parts[].kind] | join(" ")')" \
		'gone true layers caches history'

	run snugc gc
	assert_success
	assert_contains 'shell history: removed'
	refute_contains snugc:
	assert_equal "$(echo "$STORES"/*)" "$(ask ~/src/stays .store)"
	snug -p all ~/src/stays -- cat ~/.cache/ccache/big ~/own/file /snug/history/bash >/dev/null
}

@test "changes that wait stay, under any name, and can still be recovered" {
	local name

	for name in '' night; do
		fill "$PROJECT" && cd "$PROJECT"
		snug -p @target-review ${name:+--name "$name"} . -- sh -c 'echo work >file'
		remove_project
		run snugc gc --gone "$PROJECT"
		assert_success
		assert_contains 'kept caches: removed' 'kept, as changes wait'
		mkdir ~/src/new$name && cd ~/src/new$name
		snugc changes recover ${name:+--name "$name"} -C "$PROJECT" .
		snugc changes apply ${name:+--name "$name"}
		assert_equal "$(<file)" work
	done
}

@test "what can be undone stays for its seven days" {
	review 'echo work >file'
	snugc changes discard
	remove_project
	run snugc gc
	assert_contains 'can be undone'
	touch -d '8 days ago' "$STORES"/*/undo/*
	snugc gc
	assert_equal "$(ls "$STORES")" ''
}

@test "a review that changed nothing leaves nothing to wait for" {
	need git
	git init -q && touch file && git add file
	review 'git status; touch file'
	remove_project
	snugc gc
	assert_equal "$(ls "$STORES")" ''
}

@test "nothing of a run that is going on is removed" {
	profile plain 'cache = ["~/own"]' 'rw = ["~/signals"]'
	mkdir ~/signals
	fill "$PROJECT"
	background snug -p plain . -- sh -c 'cd ~/signals; touch started
		until [ -e stop ]; do sleep 0.02; done; test -e ~/own/file'
	local running=$!
	wait_until test -e ~/signals/started
	run snugc gc --drop-caches .
	assert_status 1
	assert_contains 'end it first'
	remove_project
	run snugc gc
	assert_contains '(in use)'
	run snugc gc --gone "$PROJECT"
	assert_status 1
	refute_contains removed
	touch ~/signals/stop
	wait "$running"
	snugc gc
	assert_equal "$(ls "$STORES")" ''
}

@test "a project on a disk that is not mounted is not gone, until you say so" {
	mkdir ~/disk && touch ~/disk/stray
	unshare -cm --keep-caps sh -ec 'mount -t tmpfs none ~/disk; mkdir ~/disk/app; snug -p all ~/disk/app -- true'
	run snugc gc
	assert_contains 'may only be unmounted' --gone
	refute_contains removed
	rm -r ~/disk
	assert_equal "$(ask ~/disk/app .state)" absent

	fill "$PROJECT"
	run snugc gc --gone "$PROJECT"
	assert_contains 'is still there'
	snugc gc --gone ~/disk/app/
	assert_equal "$(echo "$STORES"/*)" "$(ask "$PROJECT" .store)"
}

@test "--drop-caches removes one project's kept caches alone" {
	fill "$PROJECT"
	fill ~/src/other
	snugc gc --dry-run --drop-caches .
	snug -p all . -- test -e ~/.cache/ccache/big
	snugc gc --drop-caches .
	snug -p all . -- test ! -e ~/.cache/ccache/big -a -e ~/own/file -a -s /snug/history/bash
	snug -p all ../other -- test -e ~/.cache/ccache/big
}

@test "a set-up is listed under its project, however it was saved, and stays" {
	local folder=$XDG_CONFIG_HOME/snug/projects

	fill "$PROJECT"
	mkdir "$folder"
	printf '\xef\xbb\xbf# mine\r\ndirectory = "%s/"\r\n[profile.this_project]\r\n' "$PROJECT" >"$folder/a.toml"
	echo "directory = '$HOME/src'" >"$folder/b.toml"
	echo 'directory = ' >"$folder/broken.toml"
	remove_project
	assert_equal "$(ask "$PROJECT" '[.set_up, .parts[0].kind] | join(" ")')" "$folder/a.toml layers"
	run snugc gc
	assert_success
	assert_contains 'a.toml: kept' b.toml "cannot tell which project $folder/broken.toml"
	snugc gc --gone "$PROJECT"
	assert_equal "$(ls "$STORES"; cd "$folder" && echo *)" 'a.toml b.toml broken.toml'
}

@test "what lies outside the stores stays, and so does what it does not know in one" {
	local spare=$XDG_DATA_HOME/snug-no-project/1 store files

	fill "$spare"
	fill "$PROJECT"
	store=$(ask "$PROJECT" .store)
	files=("$spare/file" "$XDG_STATE_HOME"/snug/{runs,live}/record "$store/future" "$STORES/unknown/cache/file")
	mkdir -p "${files[@]%/*}" && touch "${files[@]}"
	remove_project
	run snugc gc
	assert_contains 'shell history: removed' 'does not know these files' 'its project is not known'
	ls "${files[@]}"
	[[ -n $(find "$XDG_STATE_HOME/snug/writable" -lname "$PROJECT") ]]
}

@test "the links, modes and depths that a sandbox left do not mislead it" {
	mkdir ~/victim && echo safe >~/victim/file && chmod 500 ~/victim
	snug -p all . -- bash -ec 'for place in ~/own ~/.cache/ccache /snug/history; do
		cd "$place"; ln -s ~/victim link; mkfifo pipe; mkdir -p shut/in $'\''1\tnew\nline'\''; chmod 0 shut
		long=$(printf "%0200d" 0); for _ in {1..30}; do mkdir $long; cd $long; done
		chmod 0 "$place"
	done'
	remove_project
	run snugc gc
	assert_success
	refute_contains snugc:
	assert_equal "$(ls "$STORES"; cat ~/victim/file; stat -c %a ~/victim)" $'safe\n500'
}

@test "a project's name stays text, and no program of a project is run" {
	fill "$PROJECT"
	mkdir "$XDG_CONFIG_HOME/snug/projects"
	printf '%s\n' 'directory = "/a\u001b[31m b"' >"$XDG_CONFIG_HOME/snug/projects/a.toml"
	printf '#!/bin/sh\ntouch %s/ran\n' "$TEST_DIR" >./du && chmod +x ./du
	PATH=$PROJECT:$PATH run snugc gc
	assert_contains '[31m b' MiB
	refute_contains $'\e'
	[[ ! -e $TEST_DIR/ran ]]
}

@test "a finding about another directory stays" {
	mkdir ~/shared
	profile wide 'rw = ["~/shared"]' 'watch = ["~/shared/hook", "{target}/hook"]'
	snug -p wide . -- touch hook
	remove_project
	assert_equal "$(ask "$PROJECT" '.parts[] | "\(.kind) \(.removed)"')" 'findings true'

	mkdir "$PROJECT"
	snug -p wide "$PROJECT" -- touch ~/shared/hook
	remove_project
	run snugc gc
	assert_contains 'concern other directories'
	run snugc guard "$PROJECT"
	assert_contains shared/hook
}

@test "--drop-caches finds a project that was set up from a subdirectory, unless that has a store" {
	snugc init -y -p all
	fill "$PROJECT"
	mkdir sub && cd sub
	snugc gc --drop-caches .
	snug -- test ! -e ~/.cache/ccache/big
	fill "$PROJECT"
	fill "$PROJECT/sub"
	snugc gc --drop-caches .
	snug -- test -e ~/.cache/ccache/big
	snug -p all . -- test ! -e ~/.cache/ccache/big
}

@test "the note of whose worktree a directory was goes with that directory" {
	local notes=$XDG_STATE_HOME/snug/worktrees name

	need git
	git init -q && git -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m first
	snugc grant hide .env
	for name in stays plain cached; do git worktree add -q "../$name"; done
	snug ../stays -- rm .git
	snug ../plain -- true
	fill ~/src/cached
	rm -r ../plain ../cached
	snugc gc --dry-run --json | assert_schema gc
	assert_equal "$(find "$notes" -type l | wc -l)" 3
	run snugc gc
	assert_success
	assert_contains "$HOME/src/plain  (gone)"
	assert_equal "$(find "$notes" -type l | wc -l)" 1
	run snug ../stays -- true
	assert_contains 'no longer a linked worktree'
}

@test "a project with a set-up that is moved away and back has lost only its kept caches" {
	snugc init -y -p all
	fill "$PROJECT"
	cd && mv "$PROJECT" moved
	run snugc gc
	assert_success
	assert_contains 'kept caches: removed' 'shell history: kept' '--gone'
	mv moved "$PROJECT"
	snug "$PROJECT" -- cat ~/own/file /snug/history/bash
}

@test "a file in the place of a project on a disk that is not mounted does not make it gone" {
	mkdir ~/disk && touch ~/disk/app
	unshare -cm --keep-caps sh -ec 'mount -t tmpfs none ~/disk; mkdir ~/disk/app; snug -p all ~/disk/app -- true'
	assert_equal "$(ask ~/disk/app .state)" absent
	fill "$PROJECT"
	remove_project && touch "$PROJECT"
	assert_equal "$(ask "$PROJECT" .state)" gone
}

# strace has statx say that ~/src is encrypted. With any argument, no file can be made there.
state_if_encrypted() {
	ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -P ~/src \
		-e inject=statx:poke_exit=@arg5=ff070000001000000008000000000000 \
		${1:+-e inject=openat:error=ENOKEY} snugc gc --dry-run --json | jq -r '.projects[0].state'
}

@test "a project in an encrypted directory that is locked is not gone" {
	need strace
	fill "$PROJECT"
	cd && mv "$PROJECT" src/scrambled-name
	assert_equal "$(state_if_encrypted)" gone
	assert_equal "$(state_if_encrypted locked)" unreadable
}
