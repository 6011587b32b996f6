#!/usr/bin/env bats
# snugc diff and snugc check
load ../lib/common

# Compares the defaults plus one profile's lines with the defaults plus another's.
compare() {
	profile mine "$1"
	snugc -p mine "${@:3}" -o old.json
	profile mine "$2"
	snugc -p mine "${@:3}" -o new.json
	run snugc diff old.json new.json
}

# The change widens, and its reverse narrows.
widens() {
	compare "$@"
	assert_status 1
	run snugc diff new.json old.json
	assert_success
	assert_contains Narrower
}

edited() {
	[[ -e old.json ]] || snugc --portable -o old.json
	jq "$1" old.json >new.json
	run snugc diff old.json new.json
}

@test "a new or a stronger grant widens" {
	mkdir "$HOME/a"
	widens '' 'ro = ["~/a"]'
	widens 'ro = ["~/a"]' 'rw = ["~/a"]'
	widens 'overlay = ["~/a"]' 'rw = ["~/a"]'
	widens '' 'cache = ["~/.cache"]'
	widens '' 'environ.inherit.FOO = true'
	widens '' 'environ.set.LD_PRELOAD = "/usr/lib/x.so"'
	widens '' 'network = "egress"'
	widens 'include = ["@net"]' 'include = ["@net-host"]'
	widens 'allow_hosts = ["a.test"]' 'allow_hosts = ["a.test", "b.test"]'
	widens '' 'syscalls.allow = ["perf"]'
	widens '' 'syscalls.allow = ["nesting"]'
}

@test "a removed restriction widens" {
	mkdir -p sub/deep
	widens 'hide = ["{target}/sub"]' ''
	widens 'protect = ["{target}/sub/deep"]' '' --portable
	widens 'hide = ["{target}/sub"]' 'protect = ["{target}/sub"]'
	widens 'ro = ["{target}/sub"]' ''
	widens 'tmpfs = ["{target}/sub"]' ''
	widens 'limits.timeout = "1m"' ''
	widens 'limits.timeout = "1m"' 'limits.timeout = "2m"'
	widens 'syscalls.deny = ["mlock"]' ''
}

@test "another source at the same path widens" {
	mkdir "$HOME/a" "$HOME/b"
	compare 'ro = ["~/a:/data"]' 'ro = ["~/b:/data"]'
	assert_status 1
	assert_contains 'from ~/b (was from ~/a)'
}

@test "a grant that covers another widens when it may be skipped" {
	local grants='ro = ["~/a", "~/empty:~/a/private"]'

	mkdir -p "$HOME/a/private" "$HOME/empty"
	compare "$grants" "$grants"$'\noptional = ["~/empty"]'
	assert_status 1
	compare 'ro = ["~/a", "~/a/private"]' $'ro = ["~/a", "~/a/private"]\noptional = ["~/a/private"]'
	assert_success
}

# wider OLD NEW REMARK
wider() {
	compare "$1" "$2"
	assert_status 1
	assert_contains "$3"
}

@test "a change that only looks narrower widens" {
	local moved='ro = ["~/empty:~/a/b"]'$'\n''rw = ["~/a"]'$'\n''optional = ["~/empty"]'

	mkdir -p ~/a/b/c ~/empty/c
	wider 'overlay = ["~/a"]' 'ro = ["~/a"]' 'sockets can now be reached'
	wider 'ro = ["~/a"]' 'overlay = ["~/a"]' 'writable copy'
	wider '' 'ro = ["/usr/share"]' 'may be a link'
	wider '' 'tmpfs = ["/usr/share"]' 'can be replaced'
	wider 'rw = ["~/a", "~/a/b"]' 'rw = ["~/a"]' 'can now be renamed'
	wider $'cache = ["~/a"]\nro = ["~/empty:~/a/b"]' 'cache = ["~/a"]' 'lasts from run to run'
	wider "$moved"$'\nprotect = ["~/a/b/c"]' "$moved" 'optional mount is skipped'
	wider $'ro = ["/var"]\nhide = ["/var/lib"]' '' '- hide'
	wider 'include = ["@podman-socket"]' $'include = ["@podman-socket"]\nhide = ["/usr/share/containers"]' \
		'may configure the engine'
}

@test "a variable that no longer keeps the host's value out widens" {
	snugc | jq '.environ += [{name: "PG*", inherit: true, from: ["a"]},
		{name: "PGPASSWORD", value: "none", from: ["a"]}]' >old.json
	for change in '.environ |= .[:-1]' '.environ |= reverse'; do
		edited "$change"
		assert_status 1
		assert_contains PGPASSWORD 'now inherited'
	done
	edited '.environ[-1].value = "other"'
	assert_success
}

@test "a change that gives nothing new does not widen" {
	mkdir -p "$HOME/a/b"
	compare 'ro = ["~/a"]' 'ro = ["~/a", "~/a/b"]'
	assert_success
	compare $'ro = ["~/a"]\nhide = ["~/a/b"]' ''
	assert_success
	compare 'environ.set.MODE = "a"' 'environ.set.MODE = "b"'
	assert_success
	assert_contains '= b (was = a)'
	edited '.syscalls |= map(. as $rule | if .deny and (.numbers | not) then .deny[] | $rule + {deny: [.]} else . end)
		| .mounts |= reverse | .mounts[].from = ["other"]'
	assert_output 'The two plans mean the same.'
}

@test "each way of loosening a plan by hand widens" {
	local change

	snugc -o old.json -- make
	for change in 'del(.pinned)' 'del(.command)' '.command += ["x"]' '.private |= .[1:]' \
		'.forbidden.within |= .[1:]' \
		'del(.mounts[] | select(.at == "/proc/sys"))' '(.mounts[] | select(.at == "/tmp")).size *= 2' \
		'(.syscalls[] | select(.deny == ["ioctl"])).values |= .[1:]' \
		'(.syscalls[] | select(.deny == ["ioctl"])).mask = 1099511627775' \
		'(.syscalls[] | select(.above)).above += 1' 'del(.syscalls[].numbers)' \
		'.environ += [{name: "*", inherit: true, from: ["x"]}]' \
		'.services += [{helper: "novel", from: ["x"]}]' \
		'.services[0].config = {novel: 1}' '.sysctls = [{name: "kernel/x", value: "1", from: ["x"]}]'; do
		edited "$change"
		[[ $status == 1 ]] || fail_run "this should widen: $change"
	done
}

@test "widenings come first in each format" {
	mkdir "$HOME/a" "$HOME/z\`z"
	compare 'ro = ["~/a"]' 'rw = ["~/z`z"]'
	assert_equal "${lines[0]}" Wider
	[[ ${lines[1]} == '+ rw '*'~/z`z '*mine && ${lines[2]} == Narrower ]]

	run snugc diff --markdown old.json new.json
	assert_status 1
	assert_equal "${lines[0]}" '### The sandbox gets wider'
	# shellcheck disable=SC2016
	assert_equal "${lines[2]}" '- Adds `rw` `` ~/z`z ``, from `mine`'

	run snugc diff --json old.json new.json
	assert_status 1
	assert_schema diff <<<"$output"
	assert_equal "$(jq -c '[.changes[].verdict]' <<<"$output")" '["widens","narrows"]'
}

@test "check passes a fresh plan, and shows how a stale one differs" {
	profile mine 'tmpfs = ["/scratch"]'
	snugc -p mine -o plan.json -- make test
	run snugc check plan.json
	assert_success
	assert_output ''

	profile mine 'ro = ["/sys"]'
	run snugc check --json plan.json
	assert_status 1
	assert_schema check <<<"$output"
	run snugc check plan.json
	assert_status 1
	assert_contains 'plan.json is stale' /sys /scratch

	eval "${lines[-1]}"
	snugc check plan.json
	assert_equal "$(jq -c .command plan.json)" '["make","test"]'
}

@test "check notices that a profile no longer includes another" {
	profile mine 'include = ["@perf"]'
	snugc -p mine -o plan.json
	snugc check plan.json

	profile mine 'include = []'
	run snugc check plan.json
	assert_status 1
	assert_contains perf_event_open
	eval "${lines[-1]}"
	refute grep -q @perf plan.json
}

@test "check holds a plan against a selection, from any directory" {
	snugc -p @perf -o plan.json
	go_elsewhere
	snugc check -p @perf "$PROJECT/plan.json"
	run snugc check -p @strict "$PROJECT/plan.json"
	assert_status 1
	assert_contains perf_event_open ptrace
}

@test "check notices an edit that changes no meaning" {
	snugc | jq '.mounts[0].from = ["trusty"]' >plan.json
	run snugc check plan.json
	assert_status 1
	assert_contains 'the same in meaning'
}

@test "check needs no key and no approval, and makes none" {
	printf '[profile.app]\ntmpfs = ["/scratch"]\n' >snug.toml
	snugc allow snug.toml
	snugc --portable -f snug.toml -p app -o plan.json

	use_home "$TEST_DIR/ci"
	cp -r "$PROJECT" "$TEST_DIR/checkout"
	cd "$TEST_DIR/checkout"
	snugc check -f snug.toml plan.json
	assert_equal "$(ls -A "$HOME")" ''
}

@test "a rule's value counts only within its mask, as in the filter" {
	edited '(.syscalls[] | select(.mask)).values[0] += 1'
	assert_success
	assert_contains 'mean the same'

	edited '(.syscalls[] | select(.mask)).values[0] = 1'
	assert_status 1
	assert_contains 'now allowed'
}
