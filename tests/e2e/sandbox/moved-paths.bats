#!/usr/bin/env bats
# From a second mount namespace a hidden or protected path can be moved. Later launches are refused.
load ../lib/common

setup() {
	common_setup
	need bwrap
	mkdir conf && echo secret >conf/key && echo original >ci
	profile kept 'hide = ["{target}/conf/key"]' 'protect = ["{target}/ci"]'
}

# Under the profiles $1, runs the script $2 in a mount namespace that lacks the project's mounts.
nested() {
	snug -p "$1,@nesting" . -- sh -c 'exec bwrap --unshare-user --ro-bind /usr /usr --proc /proc \
		--ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 \
		sh -ec "cd -P /proc/self/fd/3 2>&-; $0" 3<.' "$2"
}

@test "a hidden file that was moved refuses launches until it is accepted" {
	nested kept 'touch other'
	snug -p kept . -- true

	run nested kept 'mv conf/key conf/moved'
	assert_success
	assert_contains 'the hidden path conf/key was moved'
	run snug -p kept . -- cat conf/moved
	assert_status 125
	assert_contains 'conf/key was moved' 'snugc guard --accept'
	refute_contains secret

	snugc guard --json | assert_schema guard
	mv conf/moved conf/key
	snugc guard --accept
	snug -p kept . -- true
}

@test "a move refuses each sandbox that is shown the file, and no other" {
	mkdir ../other
	nested kept 'rm ci; echo replaced >ci'
	snug ../other -- true
	run snug -p @parent-ro ../other -- true
	assert_status 125
	assert_contains "the protected path $PROJECT/ci was moved, removed or replaced"
}

@test "a move under review is noticed, and one in a throw-away copy ends with the run" {
	nested kept,@target-scratch 'mv conf/key conf/moved'
	nested kept,@target-review 'touch conf/other'
	snug -p kept,@target-review . -- true

	nested kept,@target-review 'mv conf/key conf/moved'
	run snug -p kept,@target-review . -- cat conf/moved
	assert_status 125
	refute_contains secret
	assert_equal "$(cat conf/key)" secret
}

@test "--explain says that a move is noticed, only where one is possible" {
	explain() { snugc --explain "$@" | tr -s ' \n' ' '; }

	run explain -p kept,@nesting
	assert_contains 'From a nested sandbox it can move' 'not prevented, but noticed'
	run explain -p kept,@podman-socket
	assert_contains 'From a container it can move' 'not prevented, but noticed'
	for safe in kept @nesting kept,@nesting,@target-scratch; do
		run explain -p $safe
		refute_contains 'it can move'
	done
	snugc -p kept,@nesting -o new.json
	jq 'del(.services[] | select(.helper == "moved"))' new.json >old.json
	run explain --plan old.json
	assert_contains 'does not notice that'
	refute snugc diff new.json old.json
}

@test "a move that was put right and accepted during the run is noticed when it is repeated" {
	background nested kept 'for turn in 1 2; do
		mv conf/key conf/moved; touch done$turn; until [ -e go ]; do sleep .05; done
	done'
	local pid=$!
	wait_until test -e done1
	refute snug -p kept . -- true
	mv conf/moved conf/key
	snugc guard --accept
	snug -p kept . -- true
	touch go
	wait $pid
	run snug -p kept . -- cat conf/moved
	assert_status 125
}

@test "a sandbox that could move the record of its moves does not start" {
	profile share 'rw = ["~/.local/share"]'
	mkdir -p ~/.local/share
	snug -p share . -- true
	run snug -p share,@nesting . -- true
	assert_status 125
	assert_contains "$HOME/.local/share/snug" XDG_DATA_HOME
	XDG_DATA_HOME=$HOME/data snug -p share,@nesting . -- true
}

@test "nor does one that could replace snug's settings, or a link to them" {
	mkdir -p ~/dotfiles/snug ~/links
	rm -r ~/.config/snug
	ln -s ~/dotfiles/snug ~/links/snug
	ln -s ~/links/snug ~/.config/snug
	for target in ~/dotfiles ~/links; do
		snug "$target" -- true
		snug -p @target-review,@nesting "$target" -- true
		run snug -p @nesting "$target" -- true
		assert_status 125
		assert_contains "could replace snug's own $target/snug" XDG_CONFIG_HOME
	done
}
