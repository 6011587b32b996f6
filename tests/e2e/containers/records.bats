#!/usr/bin/env bats
# Containers in a run's record, and the records from within a container.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/engine
load ../lib/records

setup_file() { make_root_archive; }
setup() { engine_setup; }
teardown() { engine_teardown; }

@test "each container that docker or podman starts is in the record, and each build" {
	ENGINE=(-p @podman-build)
	mkdir image && printf 'FROM box\nENV A=b\n' >image/Dockerfile
	with_box 'docker run --rm --name one -e KEY=val"ue" box echo "a b"
		podman run --rm --name two box true "$(printf %020000d 0)"
		docker create --name never box true
		docker build -q image'
	assert_equal "$(told '[.containers[] | .name, .command[0], .shortened], (.builds | length)' | xargs)" \
		'[one,echo,null,two,true,true] 1'
	run snugc inspect
	assert_contains 'asked to start one, from ' "box:latest: echo 'a b'"
	refute_contains KEY=value
	assert_record_is_valid
}

@test "a container can neither read nor change a record" {
	local id

	snug -- true
	id=$(told .id)
	echo sees >"$XDG_STATE_HOME/marker"
	seek_records "$id" >seek
	profile wide 'ro = ["~/.local/state"]'
	ENGINE+=(-p wide)
	run --separate-stderr with_box "docker run --rm -i -v $XDG_STATE_HOME:/mnt/state box sh <seek"
	assert_output sees
	refute grep forged "$(records)/$id"
}
