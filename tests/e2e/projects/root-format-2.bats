#!/usr/bin/env bats
# A set-up is named for its project's path, so the home has to be where it was.
load ../lib/common

owner() {
	as tester env -u XDG_CONFIG_HOME -u XDG_STATE_HOME -u XDG_DATA_HOME HOME=/home/fixture \
		COLOUR=red "$@"
}

@test "set-ups of format 2 are found and run" {
	mkdir -p "$TEST_DIR/homes/fixture"
	mount --bind "$TEST_DIR/homes" /home
	cd /home/fixture
	mkdir -p .config/snug project/sub 'team app' data:1
	cp -R "$ROOT/tests/fixtures/format-2/projects" .config/snug
	echo data >data:1/file
	echo token >project/.env
	printf '[profile.team]\ninclude = ["@sys", "@target-ro"]\n' >'team app/snug.toml'
	chown -R tester: .

	cd project/sub
	run owner snug -- sh -c 'cat ~/data:1/file ../.env; echo $COLOUR'
	assert_contains data red
	refute_contains token

	cd '../../team app'
	owner snugc allow snug.toml
	run owner snug -- printenv SNUG_PROFILES
	assert_contains team
	refute_contains @home
}

@test "the note of a set-up's place, of format 2, stops a run in a project that was moved" {
	local identity

	mkdir -p "$TEST_DIR/homes/fixture"
	mount --bind "$TEST_DIR/homes" /home
	cd /home/fixture
	mkdir -p .config/snug .local/state/snug/set-ups moved
	cp -R "$ROOT/tests/fixtures/format-2/projects" .config/snug
	chown -R tester: .
	owner snug moved -- true

	identity=$(stat -c %i:%.9W moved | sed -E 's/\.0{0,8}/./')
	ln -s "$(<"$ROOT/tests/fixtures/format-2/set-up-note")" ".local/state/snug/set-ups/$identity"
	run owner snug moved -- true
	assert_status 65
	assert_contains 'would run without the set-up of /home/fixture/project'
	mv moved project
	mkdir data:1
	owner snug project -- true
}

@test "a shim of format 2 runs its program in a sandbox, and is listed" {
	mkdir -p "$TEST_DIR/homes/fixture"
	mount --bind "$TEST_DIR/homes" /home
	cd /home/fixture
	mkdir -p .local/share/snug project bin
	cp -R "$ROOT/tests/fixtures/format-2/shims" .local/share/snug
	ln -s "$BUILD/bin/snugc" bin
	chown -Rh tester: .

	cd project
	PATH=/home/fixture/.local/share/snug/shims:$PATH
	assert_equal "$(owner printenv SNUG_TARGET)" /home/fixture/project
	run owner snugc shim
	assert_contains printenv
}
