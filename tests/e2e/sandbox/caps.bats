#!/usr/bin/env bats
# limits.memory and limits.cpus, as far as a host without a cgroup to give can show them.
# tests/vm/caps.bats has the rest.
load ../lib/common

settings() {
	snugc "$@" | jq -c '.services[] | select(.helper == "cgroup").config'
}

# with_cgroups SCRIPT COMMAND...: /sys/fs/cgroup is read-only, and holds what the script puts there.
with_cgroups() {
	unshare --map-current-user --mount --cgroup --keep-caps sh -ec "
		mount -t tmpfs none /sys/fs/cgroup; (cd /sys/fs/cgroup; $1)
		mount -o remount,bind,ro /sys/fs/cgroup"'
		exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' - "${@:2}"
}

@test "the tightest of each cap wins, and a plan without one has no helper for it" {
	profile a 'limits = { memory = "4GiB", cpus = 0.07 }'
	profile b 'limits = { memory = "512 MiB", cpus = 2 }'
	profile c 'limits.cpus = 1_0e-1'
	assert_equal "$(settings -p a,b)" '{"memory":536870912,"millicpus":70}'
	assert_equal "$(settings -p b,c --portable)" '{"memory":536870912,"millicpus":1000}'
	assert_equal "$(settings -p c)" '{"millicpus":1000}'
	assert_equal "$(settings -p @limits)" ''
	assert_service cgroup -p a
}

@test "a number of processors that cannot be had is refused at its line" {
	local value

	for value in 0 0.001 -1 65537 1e400 inf nan '"2"' true '[1]'; do
		profile bad "limits.cpus = $value"
		run snugc -p bad
		assert_status 65
		assert_contains bad.toml:2:15
	done
}

@test "diff: a higher cap widens, and a lower one does not" {
	local wider

	profile cap 'limits = { memory = "1GiB", cpus = 1.5 }'
	snugc -p cap -o ../tight.json
	for wider in 'memory = "1025MiB", cpus = 1.5' 'memory = "1GiB", cpus = 1.501' 'cpus = 1.5'; do
		profile cap "limits = { $wider }"
		snugc -p cap -o ../wider.json
		run snugc diff ../tight.json ../wider.json
		assert_status 1
		snugc diff ../wider.json ../tight.json
	done
}

@test "diff: the cgroup that a cap shows to the sandbox and the engine widens nothing" {
	profile bare 'include = ["@target-rw"]' 'podman = "socket"' 'ro = ["/usr"]'
	profile own 'system = ["cgroup"]'
	profile cap 'limits.cpus = 1'
	snugc --no-defaults -p bare -o ../bare.json
	snugc --no-defaults -p bare,own -o ../uncapped.json
	snugc --no-defaults -p bare,cap -o ../capped.json
	assert_equal "$(jq '[(., .engine).mounts[] | select(.kind == "cgroup")] | length' ../capped.json)" 2
	snugc diff ../bare.json ../capped.json
	run snugc diff ../bare.json ../uncapped.json
	assert_status 1
}

@test "no report takes a cap on trust that the helper would not enforce" {
	local edit

	profile cap 'limits.memory = "1GiB"'
	snugc -p cap -o ../plan.json
	run snugc --explain --plan ../plan.json
	assert_contains '1 GiB of memory'
	for edit in '.when = "terminal"' 'del(.when)' '.config.memory = -1' '.config.memory = "1GiB"'; do
		jq "(.services[] | select(.helper == \"cgroup\")) |= ($edit)" ../plan.json >../edited.json
		run snugc --explain --plan ../edited.json
		assert_contains 'cannot explain'
		refute_contains 'of memory'
		run snugc diff ../plan.json ../edited.json
		assert_status 1
	done
}

@test "a capped sandbox is shown its own cgroup, unless that is hidden, and no other" {
	local path

	kind() {
		snugc "$@" | jq -r '.mounts[] | select(.at == "/sys/fs/cgroup").kind'
	}
	profile cap 'limits.cpus = 1'
	profile all 'ro = ["/sys"]'
	profile hidden 'hide = ["/sys/fs/cgroup"]'
	assert_equal "$(kind -p all)" ''
	assert_equal "$(kind -p all,cap)" cgroup
	assert_equal "$(kind -p hidden,cap)" hide
	for path in /sys/fs/cgroup /sys/fs/cgroup/. /sys/fs/cgroup:/cgroups; do
		profile hosts "ro = [\"$path\"]"
		snugc -p hosts >/dev/null
		run snugc -p hosts,cap
		assert_status 65
		assert_contains 'no cgroup but its own' hosts.toml:2 cap.toml:2
	done
}

@test "without cgroup v2 a capped run is refused, and doctor and --explain say so beforehand" {
	profile cap 'limits.memory = "1GiB"'
	with_cgroups : snug . -- true
	run with_cgroups : snug -p cap . -- touch started
	assert_status 125
	assert_contains limits.memory 'cgroup v2' unified_cgroup_hierarchy=1
	[[ ! -e started ]]
	run with_cgroups : snugc --explain -p cap
	assert_contains 'no cgroup for that'
	run --separate-stderr with_cgroups : snugc doctor --json
	assert_success
	run jq -r '.checks[] | select(.name == "cgroup") | "\(.status): \(.cure)"' <<<"$output"
	assert_contains 'failed: boot with systemd.unified_cgroup_hierarchy=1'
}

@test "with no systemd and no delegated cgroup, a capped run is refused" {
	local version_2='touch cgroup.controllers cgroup.procs'

	profile cap 'limits.cpus = 1'
	run with_cgroups "$version_2" snug -p cap . -- touch started
	assert_status 125
	assert_contains limits.cpus "$XDG_RUNTIME_DIR/bus: No such file" dbus-user-session Delegate=yes
	run with_cgroups "$version_2" env -u XDG_RUNTIME_DIR snug -p cap . -- touch started
	assert_status 125
	assert_contains 'XDG_RUNTIME_DIR is not set'
	[[ ! -e started ]]
}

@test "only the helper cgroup needs libsystemd" {
	run grep -l libsystemd.so "$BUILD"/bin/* "$BUILD"/libexec/snug/*
	assert_output "$BUILD/libexec/snug/cgroup"
}
