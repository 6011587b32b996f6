#!/usr/bin/env bats
# What snugx says after a run that failed, or that wrote where nothing lasts.
load ../lib/common
load ../lib/world

setup_file() {
	world_start
	world name a.test 203.0.113.10
	world mock internet http:80
	world mock host http:5432@127.0.0.1 http:6379@127.0.0.1
}

teardown_file() {
	world_stop
}

@test "a failed command that tried the network names both cures, and no other run does" {
	local url

	need curl
	need_pasta
	run world_snug -p @net . -- curl -fsS http://a.test/
	assert_success
	for url in http://a.test/ http://192.0.2.1/ 'http://[2001:db8::1]/'; do
		run world_snug . -- curl -fsS "$url"
		assert_failure
		assert_contains @net allow_hosts
	done
	run world_snug . -- sh -c 'curl -fs http://a.test/; touch /tmp/carried-on'
	assert_output ''
	run world_snug . -- sh -c 'exit 3'
	assert_status 3
	assert_output ''
}

@test "an address that is not on the list is explained" {
	need curl
	profile listed 'allow_hosts = ["a.test"]'
	run world_snug -p listed . -- sh -c 'curl -fso /dev/null http://a.test/ && exit 3'
	assert_status 3
	assert_output ''
	run world_snug -p listed . -- curl -fsS http://192.0.2.1/
	assert_failure
	assert_contains 'an address that is not allowed'
}

@test "package managers try once where there is no way out, and as usual elsewhere" {
	local way

	run snug . -- printenv npm_config_fetch_retries PIP_RETRIES
	assert_output $'0\n0'
	for way in 'include = ["@net"]' 'include = ["@net-host"]' 'allow_hosts = ["a.test"]' 'host_ports = [5432]'; do
		profile way "$way"
		run world_snug -p way . -- printenv npm_config_fetch_retries
		assert_status 1
	done
}

@test "a refused port on localhost names host_ports, with those that the host has" {
	need curl
	profile db 'host_ports = [5432]'
	run world_snug -p db . -- curl -fsS http://localhost:5432/
	assert_success
	run world_snug . -- curl -fsS http://localhost:5432/
	assert_status 7
	assert_contains host_ports '5432, 6379'
	refute_contains @net
	run world_snug -p db . -- curl -fsS http://localhost:6379/
	assert_contains 'listening: 6379)'
}

@test "a place in memory that ran full is named, with tmpfs_size" {
	local place

	mkdir -p "$XDG_CONFIG_HOME/snug"
	echo 'tmpfs_size = "1MiB"' >"$XDG_CONFIG_HOME/snug/config.toml"
	run snug . -- sh -c 'head -c 500k /dev/zero >/tmp/a; exit 3'
	assert_output ''
	for place in /tmp /dev/shm "$HOME"; do
		run snug . -- sh -c 'head -c 2M /dev/zero >"$0/.a"' "$place"
		assert_failure
		assert_contains "${place/#$HOME/\~} ran out of space" tmpfs_size
	done
	run snugc --explain --json
	assert_contains 'up to 1 MiB each'
}

@test "saving by rename onto a granted file is explained" {
	echo a=1 >"$HOME/.toolrc"
	profile one 'rw = ["~/.toolrc"]'
	run snug -p one . -- sh -c 'echo a=2 >~/.toolrc; exit 3'
	assert_output ''
	run snug -p one . -- sh -c 'cat ~/.toolrc; exit 3'
	assert_output a=2
	run snug -p one . -- sed -i s/2/3/ "$HOME/.toolrc"
	assert_failure
	assert_contains '/.toolrc is granted as a single file' 'grant its directory'
	run snugc --explain --json -p one
	assert_contains 'only in place'
}

@test "files beside the project and in the home are named as they vanish" {
	run snug . -- sh -c 'mkdir -p ../build/deep && echo a >../build/deep/a.out && touch ~/report.pdf'
	assert_success
	assert_contains 'gone: ~/report.pdf, ~/src/build/;'
	run snug . -- sh -c 'cd; touch 1 2 3 4 5 6 "$(printf "0\033]52;c;x")"'
	assert_contains '/0\x1b]52' 'and 2 more'

	mkdir -p "$HOME/src/build"
	profile build 'rw = ["~/src/build"]'
	run snug -p build . -- sh -c 'echo a >../build/a.out; touch ~/.also'
	assert_output ''
	assert_equal "$(<../build/a.out)" a
}

@test "caches, dot files, temporary files and a profile's own are not named" {
	echo text >"$HOME/notes"
	profile own 'ro = ["~/notes"]' 'tmpfs = ["~/scratch"]' 'files = [{ at = "~/made", text = "a" }]'
	run snug -p own . -- sh -ec 'touch in-project /tmp/a; cd
		mkdir -p .cache/x go/pkg/mod src/__pycache__ empty
		touch .history .cache/x/a go/pkg/mod/a src/__pycache__/a scratch/a; ln -s /etc link'
	assert_success
	assert_output ''
}

@test "what lies beside a project outside the home is named too" {
	mkdir -p "$TEST_DIR/work/app"
	run snug "$TEST_DIR/work/app" -- touch ../out
	assert_contains "gone: $TEST_DIR/work/out;"
}
