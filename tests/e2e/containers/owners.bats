#!/usr/bin/env bats
# A container's other users are subordinate ids, whose files may be closed to the user.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/engine

setup_file() { make_root_archive; }
setup() { engine_setup; }

teardown() {
	as_owner chown -R 0:0 "$HOME" || true
	engine_teardown
}

# Runs a script as root in a container, in the project or else in the directory $2.
contained() {
	with_box "docker run --rm -v '${2:-$PROJECT}:/p' -w /p box busybox sh -ec '$1'"
}

# Runs a command on the host with a container's ids, which is quicker than a container.
as_owner() {
	unshare --map-auto --map-root-user "$@"
}

upper() {
	echo "$XDG_DATA_HOME"/snug/*/*/staged/*/upper
}

others_files() {
	as_owner find "$XDG_DATA_HOME/snug" -name engine -prune -o ! -uid 0 -print
}

@test "staged files of a container's user are listed, applied, undone and discarded" {
	mkdir d && echo b >d/b
	ENGINE+=(-p @target-review)
	contained 'echo more >>d/b; mkdir -m 700 db; echo row >db/t; chmod 600 db/t; ln db/t db/u
		chmod 700 .; chown -R 1000:1000 d db .'
	run snugc changes --all
	assert_success
	assert_contains "$PROJECT: "
	run snugc changes diff
	assert_success
	assert_contains +more +row 'are now yours'
	snugc changes apply
	assert_equal "$(cat d/b db/t db/u | xargs)" 'b more row row'
	snugc changes undo
	assert_equal "$(<d/b)" b
	snugc changes discard
	assert_equal "$(others_files)" ''
	snug -p @target-review . -- test ! -e db
}

@test "after a killed run with containers, a run without them can change what they staged" {
	background snug "${ENGINE[@]}" -p @target-review . -- bash -ec 'docker import box.tar box
		docker run -v "$PWD:/p" box busybox sh -c "mkdir -m 700 /p/db; echo one >/p/db/t
			chown -R 1000 /p/db; echo up; sleep 100"' >"$HOME/said"
	wait_until grep -qx up "$HOME/said"
	kill -KILL $!
	run snug -p @target-review . -- sh -c 'echo two >>db/t'
	assert_success
	assert_contains 'are now yours'
	snugc changes apply
	assert_equal "$(<db/t)" $'one\ntwo'
}

@test "a commit waits, when a container's user has closed the staged .git" {
	need git
	git init -q . && git config user.name a && git config user.email a@example.com
	git commit -q --allow-empty -m first
	ENGINE+=(-p @target-review)
	with_box 'git commit -q --allow-empty -m second
		docker run --rm -v "$PWD:/p" box busybox sh -c "chmod 700 /p/.git; chown 1000 /p/.git"'
	assert_equal "$(snug -p @target-review . -- git log -1 --format=%s)" second
}

@test "taking staged files back follows no link, keeps no setuid bit, and spares a file elsewhere" {
	local staged

	snug -p @target-review . -- sh -c 'mkdir d; echo x >d/program; ln -s "$HOME/theirs" d/link'
	staged=$(upper)/d
	mkdir ~/theirs && touch ~/theirs/file ~/shared && ln ~/shared "$staged/shared"
	as_owner chown -hR 1000:1000 ~/theirs "$staged"
	as_owner chmod 6755 "$staged/program"
	snugc changes
	assert_equal "$(stat -c '%U %a' "$staged/program")" "$USER 755"
	assert_equal "$(find ~/theirs ~/shared -user "$USER")" ''
}

@test "without subordinate ids, apply changes nothing and names the cure" {
	mkdir d ~/bin && echo b >d/b
	snug -p @target-review . -- sh -c 'echo more >>d/b'
	as_owner chown -R 1000 "$(upper)/d"
	PATH=~/bin run "$BUILD/bin/snugc" changes apply
	assert_failure
	assert_contains "a container's users own" 'snugc doctor'
	assert_equal "$(<d/b)" b
	snugc changes apply
	assert_equal "$(<d/b)" $'b\nmore'
}

@test "a workspace comes free, whose apply could not be taken back from a container's directory" {
	mkdir d && echo b >d/b
	snug -p @target-review . -- sh -c 'echo more >>d/b; echo new >e'
	snugc changes apply d/b
	ln -s 1 "$(upper)/../../../undo/pending"
	as_owner chown -R 1000 "$(upper)"
	run snugc changes
	assert_success
	assert_contains 'was taken back' d/b
	assert_equal "$(<d/b)" b
	as_owner chown 1000 "$(upper)"
	snug -p @target-review . -- grep -q more d/b
}

@test "deleting a container's directory of the project is refused whole, or else can be forgotten" {
	mkdir -p theirs mine/theirs && touch theirs/a mine/theirs/a
	as_owner chown -R 1000:1000 theirs mine/theirs
	ENGINE+=(-p @target-review)
	contained 'rm -r theirs mine'
	run snugc changes apply
	assert_failure
	assert_contains 'nothing is lost: the project and its changes are as they were'
	assert_equal "$(echo theirs/* mine/*/*)" 'theirs/a mine/theirs/a'
	snugc changes apply mine
	[[ ! -e mine && $(others_files) ]]
	snugc changes discard --no-undo
	assert_equal "$(others_files)" ''
}

@test "an undo record expires, with the files of a container's user in it" {
	mkdir -p mine/theirs && touch mine/theirs/a
	snug -p @target-review . -- rm -r mine
	snugc changes apply
	as_owner chown -R 1000 "$XDG_DATA_HOME"/snug/*/*/undo/1/0/theirs
	touch -d '8 days ago' "$XDG_DATA_HOME"/snug/*/*/undo/1
	run snugc changes
	refute_contains 'cannot remove'
	assert_equal "$(others_files)" ''
}

@test "a kept cache and a cache that a container's user took over serve the next run, and gc" {
	mkdir ~/kept
	profile caches 'overlay = ["~/kept"]' 'keep = ["~/kept"]' 'cache = ["~/own"]'
	ENGINE+=(-p caches)
	with_box 'docker run --rm -v ~/kept:/a -v ~/own:/b box busybox sh -ec "mkdir /a/d /b/d
		echo one | tee /a/d/f >/b/d/f; chmod 700 /a/d /b /b/d; chown -R 1000:1000 /a/d /b"'
	run snug -p caches . -- sh -c 'echo two | tee -a ~/kept/d/f >>~/own/d/f; cat ~/*/d/f | xargs'
	assert_contains 'one two one two' 'are now yours'
	as_owner chown -R 1000 "$XDG_DATA_HOME"/snug/*/*/layers/*/upper/d
	snugc gc --drop-caches .
	assert_equal "$(others_files)" ''
}

@test "a cache keeps its owners while containers are running" {
	profile caches 'cache = ["~/own"]'
	ENGINE+=(-p caches)
	background with_box 'docker run -v ~/own:/b box busybox sh -c "chmod 700 /b; chown 1000 /b
		echo up; sleep 100"' >"$HOME/said"
	wait_until grep -qx up "$HOME/said"
	snug -p caches . -- true
	[[ $(others_files) ]]
}

@test "a throw-away copy on disk is swept, with the files of a container's user in it" {
	local scratch=$XDG_DATA_HOME/snug/scratch

	mkdir -p "$scratch/left/upper/db" && touch "$scratch/left/upper/db/t"
	as_owner chown -R 1000:1000 "$scratch/left/upper"
	run snug . -- true
	assert_output ''
	assert_equal "$(ls "$scratch")" ''
}

@test "@guard reports a directory of a container's user that a run can enter, and snug cannot list" {
	mkdir -m 711 .husky && mkdir -m 700 .githooks && echo one >.husky/pre-commit
	install -m 600 /dev/null lefthook.yml
	as_owner chown 1000 .husky .githooks lefthook.yml
	run snug -p @guard . -- sh -c 'echo two >>.husky/pre-commit'
	assert_contains '.husky cannot be listed'
	refute_contains .githooks lefthook.yml
	snugc guard --accept
	ENGINE+=(-p @guard)
	contained 'echo three >>.husky/pre-commit'
	assert_equal "$(xargs <.husky/pre-commit)" 'one two three'
	run snugc guard
	assert_status 1
	assert_contains .husky .githooks lefthook.yml
}

@test "a watched path below a directory that a container's user has closed is reported" {
	mkdir -m 700 d && touch d/run
	as_owner chown 1000 d
	profile watching 'watch = ["{target}/d/run"]'
	ENGINE+=(-p watching)
	contained 'echo more >>d/run'
	run snugc guard
	assert_status 1
}

@test "containers are refused a hidden path whose move could not be noticed" {
	mkdir d && echo secret >d/key
	profile hiding 'hide = ["{target}/d/key"]'
	ENGINE+=(-p hiding)
	as_owner chown 1000 d
	inside true
	as_owner chmod 700 d
	run inside true
	assert_status 125
	assert_contains unnoticed 'podman unshare'
}

@test "a pattern hides all of a directory of a container's user, says so, and notices its move" {
	mkdir -m 700 d && echo secret >d/a.key
	as_owner chown -R 1000 d
	profile hiding 'hide = ["{target}/d/*.key"]'
	ENGINE+=(-p hiding)
	background with_box 'docker run --rm -v "$PWD:/p" box ls -A /p/d; echo up
		until [[ -e e ]]; do sleep 0.05; done' &>"$HOME/said"
	wait_until grep -qx up "$HOME/said"
	mv d e
	wait $!
	run cat "$HOME/said"
	assert_contains "all of $PROJECT/d is hidden" 'the hidden path d was moved'
	refute_contains a.key
}

@test "a closed directory that a container's user left in the home is named as lost" {
	run with_box 'mkdir ~/db; docker run --rm -v ~/db:/d box busybox sh -c "touch /d/t
		chmod 700 /d; chown -R 1000 /d"'
	assert_contains 'now gone: ~/db/'
}
