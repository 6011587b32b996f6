#!/usr/bin/env bats
# --explain and --dry-run
load ../lib/common

section() (
	set -o pipefail
	snugc --explain --json "${@:2}" | jq -r ".$1[]"
)

# Runs a command line with a terminal of 60 columns as its output.
on_terminal() {
	need script
	TERM=xterm script -qec "stty cols 60; $1" /dev/null </dev/null | tr -d '\r'
}

@test "the default sandbox is explained in one screen" {
	run snugc --explain
	assert_success
	assert_contains 'A sandbox for ~/src/project' 'It can change the project' 'git' 'Makefile'
	((${#lines[@]} <= 22))
	refute grep -q '.\{81\}' <<<"$output"
}

@test "what is granted is no longer listed as absent" {
	mkdir "$HOME/.ssh"
	profile keys 'ro = ["~/.ssh:/keys", "/sys"]'

	run section lacks
	assert_contains '/.ssh' /sys 'the internet' 'logins and tokens'

	run section lacks -p keys,@net
	assert_contains '/.gnupg'
	refute_contains '/.ssh' /sys 'the internet' 'logins and tokens'
	run section risks -p keys
	assert_contains 'secrets in ~/.ssh'
}

@test "a grant above a store exposes it, unless it is hidden" {
	profile all 'ro = ["{home}"]'
	profile but 'hide = ["~/.ssh"]'

	run section lacks -p all
	assert_success
	refute_contains '/.ssh' 'your home'
	run section lacks -p all,but
	assert_contains '/.ssh'
	refute_contains '/.gnupg'
}

@test "the risks follow the plan" {
	profile hooks 'protect = ["{target}/.git"]'
	profile wide 'rw = ["{home}"]' 'environ.inherit.GH_TOKEN = true'

	run section risks
	assert_contains 'git hooks' Makefile
	refute_contains GH_TOKEN 'start-up files' perf
	run section risks -p hooks
	assert_contains Makefile
	assert_contains 'git hooks'
	refute_contains '@guard'
	run section risks -p @target-ro
	assert_success
	refute_contains Makefile
	run section risks -p wide,@perf
	assert_contains GH_TOKEN 'start-up files' perf
}

@test "the dry run has a row for each mount, variable, rule and service, with who asked" {
	profile mine 'cache = ["~/.cache/x"]' 'environ.set.LD_PRELOAD = "/usr/lib/x.so"' \
		'environ.set.ODD = "1"'
	snugc -p mine -o plan.json

	run snugc --dry-run --plan plan.json
	assert_success
	grep -Eq '^  cache +~/.cache/x .* mine$' <<<"$output"
	grep -Eq '^  set +LD_PRELOAD .* mine  ← code$' <<<"$output"
	grep -Eq '^  set +ODD .* mine  ← unknown$' <<<"$output"
	assert_contains "$(snugx --verify plan.json | sed -n 's/^digest: //p')" \
		'- {target}' '- the cache at ~/.cache/x' 'as process 1'

	snugc --dry-run --json --plan plan.json >report.json
	assert_equal "$(jq -c '.facts | map(select(.kind != "sanitise").topic) | [indices("files", "environment", "syscalls") | length]' report.json)" \
		"$(jq -c '[.mounts, .environ, .syscalls | length]' plan.json)"
}

@test "a saved plan gives the same report as its profiles, which are not read again" {
	profile mine 'tmpfs = ["/scratch"]'
	snugc -p mine -o plan.json
	snugc --dry-run -p mine >direct
	rm -r "$XDG_CONFIG_HOME/snug/profiles.d"

	snugc --dry-run --plan - <plan.json | cmp - direct
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plan.json; } | snugc --dry-run --plan - | cmp - direct
}

@test "both reports match their schemas" {
	snugc --explain --json -p @limits,@net | assert_schema explain
	snugc --dry-run --json --portable -p @limits,@net | assert_schema dry-run
}

@test "a newline, an escape or an override in a profile is refused" {
	local bad

	profile mine 'description = "ab"' 'tmpfs = ["/ab"]'
	snugc --dry-run -p mine >/dev/null
	for bad in '\n' '\u001b[2J' '\u202e'; do
		for line in "description = \"a${bad}b\"" "tmpfs = [\"/a${bad}b\"]"; do
			profile mine "$line"
			run snugc --dry-run -p mine
			assert_status 65
		done
	done
}

@test "no value of a hand-made plan forges a row or reaches the terminal" {
	local report

	snugc -o plan.json
	jq '"x\n  rw  /forged  @sys  ← safe\u001b[2J\u009b\u202e" as $bad
		| .profiles += [$bad] | .command = [$bad]
		| .mounts += [{at: ("/" + $bad), kind: "rw", from: [$bad], note: $bad}]
		| .environ += [{name: $bad, inherit: true, from: [$bad]}]
		| .services += [{helper: "novel", name: $bad, config: {($bad): $bad}, from: [$bad]}]' \
		plan.json >bad.json

	for report in '--explain --plan' '--dry-run --plan' '--dry-run --json --plan' \
		'diff plan.json' 'diff --markdown plan.json'; do
		# shellcheck disable=SC2086
		run snugc $report bad.json
		assert_contains forged
		refute_contains $'\033' $'\xc2\x9b' $'\xe2\x80\xae' $'\n  rw  /forged'
	done
	run snugc --dry-run --plan bad.json
	refute_contains '/forged  @sys' '← safe'
}

@test "what no report understands is shown, and called a risk" {
	snugc | jq '.services += [{helper: "novel", config: {level: 9}, from: ["x"]}]' >plan.json

	run snugc --dry-run --plan plan.json
	grep -Eq 'novel +config.level +9 .*← unknown' <<<"$output"
	run section risks --plan plan.json
	assert_contains novel
}

@test "what is not a plan is refused, with the cure" {
	local change

	snugc -o plan.json
	for change in '.snug_plan += 1' 'del(.mounts)' '.mounts[0].at = "/usr/../home"' \
		'.mounts[0].at = "{nope}"' '.environ = [1]' '[]'; do
		jq "$change" plan.json >bad.json
		run snugc --explain --plan bad.json
		assert_status 65
		assert_contains bad.json ';'
	done
}

@test "on a terminal a report is paged and coloured, unless NO_COLOR is set" {
	export PAGER='sed s/^/paged:/'

	run on_terminal 'snugc --explain'
	assert_contains 'paged:A sandbox' $'\033[1mReads'
	run on_terminal 'NO_COLOR=1 snugc --explain'
	assert_contains 'paged:Reads'
	refute_contains $'\033'
	run snugc --explain
	refute_contains paged: $'\033'
}

@test "on a terminal, a folded value never starts where a row does" {
	profile long "environ.set.LONG = \"$(printf 'x%.0s' {1..200}) $(printf 'rw /forged %.0s' {1..20})\""

	run on_terminal 'PAGER= NO_COLOR=1 snugc --dry-run -p long'
	assert_contains forged
	LC_ALL=C.UTF-8 refute grep '.\{61\}' <<<"${output/sha256:/}"
	refute grep -E '^ {0,16}(rw /forged|x)' <<<"$output"
}

@test "a pager that the sandbox could have written is not run" {
	mkdir bin "$HOME/bin"
	printf '#!/bin/sh\necho my pager\n' | tee bin/mine >"$HOME/bin/mine"
	chmod +x bin/mine "$HOME/bin/mine"
	export PAGER=mine

	run on_terminal "PATH=$HOME/bin:\$PATH snugc --explain"
	assert_output 'my pager'
	run on_terminal "PATH=$PROJECT/bin:\$PATH snugc --explain"
	assert_contains 'A sandbox for'
	refute_contains 'my pager'
}

@test "a project's profile that the sandbox has edited is reported on, but not signed" {
	printf '[profile.app]\ntmpfs = ["/scratch"]\n' >snug.toml
	snugc allow snug.toml
	snug -f snug.toml -p app . -- sh -c 'echo "ro = [\"/sys\"]" >>snug.toml'

	run snug -f snug.toml -p app . -- true
	assert_status 65
	assert_contains 'snugc allow'
	run section reads -f snug.toml -p app
	assert_contains /sys

	snugc allow snug.toml
	snug -f snug.toml -p app . -- test -d /sys/kernel
}
