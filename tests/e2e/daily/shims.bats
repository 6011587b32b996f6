#!/usr/bin/env bats
# snugc shim, and the programs that it wraps.
# shellcheck disable=SC2016,SC2030,SC2031
load ../lib/common

setup() {
	common_setup
	SHIMS=$XDG_DATA_HOME/snug/shims SPARE=$XDG_DATA_HOME/snug-no-project
	echo private >"$HOME/key"
}

shimmed() {
	PATH=$SHIMS:$PATH env "$@"
}

defaults() {
	profile mine "$@"
	echo 'defaults = ["@sys", "@home", "@target-rw", "mine"]' >"$XDG_CONFIG_HOME/snug/config.toml"
}

# program PATH LINE
program() {
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

@test "a shim runs its program in the project's sandbox, whatever the environment says" {
	snugc shim cat
	echo public >file
	run shimmed cat file
	assert_output public
	run shimmed cat "$HOME/key"
	assert_status 1
	run shimmed SNUG=1 SNUG_TARGET="$PROJECT" SNUG_PROFILES=@sys snug_compiler=/bin/cat cat "$HOME/key"
	assert_status 1
	assert_contains 'No such file'

	snugc shim --remove cat
	run shimmed cat "$HOME/key"
	assert_output private
}

@test "in a subdirectory of a project that was set up, a shim has that project's sandbox" {
	snugc shim bash
	mkdir -p packages/{a,b}
	echo sibling >packages/b/file
	cd packages/a
	refute shimmed bash -c 'cat ../b/file'
	snugc grant -C "$PROJECT" ro "$HOME/key"
	run shimmed bash -c 'pwd; cat ../b/file ~/key'
	assert_output "$PROJECT/packages/a"$'\nsibling\nprivate'
}

@test "a shim takes a directory that holds snug's files only once it is set up" {
	snugc shim pwd
	mkdir -p "$XDG_CONFIG_HOME"
	cd "$XDG_CONFIG_HOME"
	run shimmed pwd
	assert_contains 'is no project'
	snugc init -y -p @sys
	run --separate-stderr shimmed pwd
	assert_output "$XDG_CONFIG_HOME"
}

@test "arguments, input, status and signals pass through a shim" {
	local status=0

	snugc shim bash
	run shimmed bash -c 'printf "[%s]" "$@"; cat; exit 42' - '' -- --help 'a b' '*' $'$x\n\xff' <<<input
	assert_status 42
	assert_output $'[][--][--help][a b][*][$x\n\xff]input'

	background "$SHIMS/bash" -c 'trap "exit 9" TERM; touch up; sleep infinity & wait'
	wait_until test -e up
	kill -TERM $!
	wait $! || status=$?
	assert_status 9
}

@test "the list says whether PATH finds the shims first" {
	run snugc shim
	assert_contains 'There are no shims'
	run snugc shim cat absent-program
	assert_contains 'absent-program is not on PATH' "$SHIMS is not on PATH" 'export PATH='
	PATH=$PATH:$SHIMS run snugc shim
	assert_contains 'cat  runs unconfined, as PATH first finds /' 'too late'
	PATH=$SHIMS/:$PATH run snugc shim
	assert_contains cat 'early enough'
	PATH=$PATH:$SHIMS snugc shim --json >list.json
	assert_schema shims list.json
	assert_equal "$(jq -c '[.on_path, .shims[].unconfined != null]' list.json)" '[true,false,true]'
}

@test "a bad name is refused before anything changes, and no other file is replaced" {
	local name

	for name in '' . .. ../x /bin/ls 'a b' 'a;b' '$x' -x .snug-shims $'a\nb' snug snugc "$(printf %0300d 0)"; do
		run snugc shim -- cat "$name"
		assert_status 64
	done
	[[ ! -e $SHIMS ]]
	snugc shim g++ python3.11 cat
	echo mine >"$SHIMS/ls"
	run snugc shim ls
	assert_contains 'is no shim'
	run snugc shim --remove cat ls
	assert_failure
	run snugc shim --remove cat absent
	assert_contains 'absent has no shim'
	[[ -e $SHIMS/cat && $(<"$SHIMS/ls") == mine ]]
}

@test "where there can be no target, the program runs with an empty one" {
	local place

	snugc shim ls
	mkdir -p "$HOME/.ssh" "$XDG_CONFIG_HOME"
	touch "$HOME/.ssh/id"
	for place in "$HOME" / /tmp /etc "$HOME/.ssh" "$XDG_CONFIG_HOME" "$SHIMS" "$HOME/.local"; do
		cd "$place"
		run --separate-stderr shimmed ls -A
		assert_success
		assert_output ''
		assert_equal "$stderr" "snug: $place is no project, so ls runs in an empty directory"
	done
	"$SHIMS/ls" <&-
	assert_equal "$(ls "$SPARE")" 1
}

@test "what a program writes outside any project is kept, named, and unseen by other runs" {
	snugc shim bash
	cd "$HOME"
	run shimmed bash -c 'echo work >.made'
	assert_contains "is kept in $SPARE/1;"
	assert_equal "$(<"$SPARE/1/.made")" work

	mkfifo "$TEST_DIR/hold"
	exec 7<>"$TEST_DIR/hold"
	background sh -c 'exec "$0" -c "pwd; cat" <"$1/hold" >"$1/held" 7>&-' "$SHIMS/bash" "$TEST_DIR"
	wait_until test -s "$TEST_DIR/held"
	assert_equal "$(<"$TEST_DIR/held")" "$SPARE/2"
	run --separate-stderr shimmed bash -c 'pwd; ls -A'
	assert_output "$SPARE/3"
	assert_service leftovers "$SPARE/3"
}

@test "a program in the home is used or spoken of, also outside a project" {
	local place

	program "$HOME/tools/only-mine" 'echo mine'
	program "$HOME/tools/uname" 'echo mine'
	PATH=$HOME/tools:$PATH
	snugc shim only-mine uname
	for place in "$PROJECT" "$HOME"; do
		cd "$place"
		run -127 shimmed only-mine
		assert_contains "On the host, only-mine is $HOME/tools/only-mine"
		run shimmed uname
		assert_contains "uname is /usr/bin/uname inside, and $HOME/tools/uname on the host"
	done
	defaults 'ro = ["~/tools"]' 'environ.sanitise.PATH = true'
	cd "$PROJECT"
	run shimmed uname
	assert_output mine
}

@test "snug's own searches pass over shims, and over links to them" {
	snugc shim git cat
	mkdir "$HOME/bin" && ln -s "$SHIMS/git" "$HOME/bin/git"
	git config --global user.name Someone
	git init -q
	PATH=$HOME/bin:$PATH run shimmed snug -p @git -- git config user.name
	assert_output Someone
	run shimmed snugc why --command cat
	assert_contains 'cat is /usr/bin/cat'
}

# secret_from SCRIPT
secret_from() {
	defaults 'allow_hosts = ["a.test"]' \
		"secrets.TOKEN = { from_command = ['sh', '-c', '$1'], hosts = ['a.test'] }"
}

@test "a secret's command gets the real program, and cannot make a shim loop" {
	snugc shim cat printenv
	secret_from 'cat ~/key'
	run shimmed printenv TOKEN
	assert_output snug-secret-TOKEN-placeholder
	snugc -o "$TEST_DIR/plan.json"
	shimmed snugx "$TEST_DIR/plan.json" -- true

	secret_from 'PATH=$XDG_DATA_HOME/snug/shims:$PATH; cat ~/key'
	run shimmed printenv TOKEN
	assert_status 125
	assert_contains 'started by the run of another shim'
}

@test "inside a sandbox a shim is the real program, even if it is in view" {
	snugc shim cat absent-program
	cp -r "$SHIMS" one && cp -r "$SHIMS" two
	echo public >file
	run snug -- sh -c 'PATH=$PWD/one:two:$PATH; command -v cat; cat file'
	assert_output "$PROJECT/one/cat"$'\npublic'
	run -127 snug -- sh -c 'PATH=$PWD/one:two:$PATH; absent-program'
	assert_output 'snug: absent-program: not found in the sandbox'
}

@test "snug says that it is already inside a sandbox" {
	profile programs "ro = [\"$BUILD\"]"
	SNUG=1 run snug -- true
	assert_output ''
	run snug -p programs -- "$BUILD/bin/snug" -- true
	assert_status 125
	assert_contains 'already inside a sandbox; run the command without snug'
	printf '%s\n' '[profile.inner]' 'include = ["@home", "@target-rw"]' 'ro = ["/usr"]' \
		'symlink = [{ at = "/lib", target = "/usr/lib" }, { at = "/lib64", target = "/usr/lib64" }]' >inner.toml
	run snug -p programs,@nesting -- sh -c '"$0"c allow inner.toml &&
		"$0" --no-defaults -f inner.toml -p inner -- echo nested' "$BUILD/bin/snug"
	assert_output $'snug: already inside a sandbox; starting another within it\nnested'
}

@test "a shim follows an upgrade, and runs nothing once snug is gone" {
	local stable="$TEST_DIR/it's \$here"

	mkdir "$stable" "$TEST_DIR/v1"
	cp -r "$BUILD"/{bin,libexec} "$TEST_DIR/v1"
	ln -s ../v1/bin/snugc "$stable/snugc"
	PATH=$stable:$PATH snugc shim cat
	mv "$TEST_DIR"/{v1,v2}
	ln -sf ../v2/bin/snugc "$stable/snugc"
	echo public >file
	run shimmed cat file
	assert_output public

	rm "$stable/snugc"
	run shimmed cat "$HOME/key"
	assert_failure
	refute_contains private
	[[ -e /usr/bin/snugc || -e /usr/local/bin/snugc ]] || assert_contains 'run `snugc shim cat` again'
}

@test "a sandbox that may write around the shims cannot change them" {
	snugc shim cat
	profile wide 'rw = ["~/.local/share"]'
	snug -p wide -- touch "$XDG_DATA_HOME/other"
	run snug -p wide -- sh -c 'echo changed >"$0"' "$SHIMS/cat"
	assert_failure
	refute grep -q changed "$SHIMS/cat"
}

@test "a file that only looks like a shim is listed as running unconfined" {
	snugc shim cat
	snug -- sh -c 'mkdir bin; { head -n 2; echo "echo free"; } >bin/cat; chmod +x bin/cat' <"$SHIMS/cat"
	PATH=$PROJECT/bin:$SHIMS:$PATH run snugc shim
	assert_contains "runs unconfined, as PATH first finds $PROJECT/bin/cat"
	ln -sf "$SHIMS/cat" bin/cat
	PATH=$PROJECT/bin:$SHIMS:$PATH run snugc shim
	assert_contains 'early enough'
}

@test "under review, what a program writes outside any project is unseen by the next run" {
	snugc shim bash
	mkdir -p "$XDG_CONFIG_HOME/snug"
	echo 'defaults = ["@sys", "@home", "@target-review"]' >"$XDG_CONFIG_HOME/snug/config.toml"
	cd "$HOME"
	shimmed bash -c 'echo work >.made'
	run --separate-stderr shimmed bash -c 'pwd; ls -A'
	assert_output "$SPARE/2"
	snugc changes apply -C "$SPARE/1"
	assert_equal "$(<"$SPARE/1/.made")" work
}
