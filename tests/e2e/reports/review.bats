#!/usr/bin/env bats
# diff --markdown, and what is said of a plan that an older snugc made.
# shellcheck disable=SC2016
load ../lib/common

review() {
	snugc --portable -o old.json
	profile team "$@"
	snugc --portable -p team -o new.json
	run snugc diff --markdown old.json new.json
}

# What a reader sees before opening anything.
in_sight() {
	awk '/^<details>/ { print; hidden = 1 } !hidden && NF; /^<\/details>/ { hidden = 0 }' <<<"$output"
}

@test "a review starts with the verdict and the worst risk, and folds what a built-in brings" {
	review 'include = ["@node"]' 'allow_hosts = ["a.test"]' \
		'secrets.NPM = { from_command = ["vault", "read"], hosts = ["a.test"] }'
	assert_status 1
	assert_equal "${lines[0]}" '### The sandbox gets wider'
	assert_equal "${lines[2]}" '1. **Outside the sandbox:** Each launch runs `vault read` on the host, unconfined.'
	(($(in_sight | wc -l) <= 20))
	assert_equal "$(in_sight | grep -c '<code>@node</code> is added: ')" 1
	in_sight | grep -F -- '- Adds `allow` `a.test`'
	refute grep -F .nvm <(in_sight)
	assert_equal "$(grep -c '^- ' <<<"$output")" "$(snugc diff --json old.json new.json | jq '.changes | length')"
}

@test "new risks are in the words of --explain and the order of harm, and the least are collapsed" {
	local risk

	review 'include = ["@net-host", "@perf", "@keep-caches", "@rust", "@wayland"]' 'ro = ["~/.aws"]' \
		'rw = ["~/.bashrc"]'
	assert_equal "$(in_sight | grep '^[0-9]' | cut -d ' ' -f 2-5 | head -n 3)" \
		$'**Outside the sandbox:** It\nIt can read any\nIt can use every'
	assert_equal "$(in_sight | grep -c '^[0-9]')" 5
	assert_contains 'lesser risks' 'open to it than usual: perf'
	refute_contains 'What it leaves in the project'
	snugc --explain --json --plan new.json | jq -r '.risks[]' | tr -d '`' >risks
	while read -r risk; do
		grep -qxF -- "$risk" risks || fail "--explain does not say: $risk"
	done < <(sed -nE 's/^[0-9]+\. (\*\*.*\*\* )?//p' <<<"$output" | tr -d '`')

	review 'limits.timeout = "1h"'
	assert_success
	refute_contains risks
}

@test "each ranked risk is one that --explain has" {
	local start

	find "$ROOT/compiler" -name '*.c' ! -name risks.c -exec cat {} + | tr -d '\n\t' | sed 's/" *"//g' >source
	while IFS= read -r start; do
		grep -qF -- "\"${start%, and}" source || fail "no risk starts with: $start"
	done < <(sed -nE 's/^\t\{ "(.*)", HARM_.*/\1/p' "$ROOT/compiler/report/diff/risks.c")
}

@test "no text of a plan is markup, and a false profile's name folds no risk away" {
	local evil='` <b>@all</b> [x](y) `'

	review 'include = ["@net"]' 'secrets.A = { from_command = ["id"], hosts = ["a.test"] }'
	jq --arg evil "$evil" '(.services[].config.secrets // empty)[] += {name: $evil, from_command: [$evil], from: ["@node"]}
		| .services += [{helper: "x", name: $evil, from: ["@<b>"]}]
		| .environ += [{name: "TOKEN<b>@all", inherit: true, from: ["team"]}]
		| .environ += [range(3) | {name: "V\(.)", service: $evil, from: ["team"]}]' new.json >evil.json
	run snugc diff --markdown old.json evil.json
	assert_contains '1. **Outside the sandbox:** Each launch runs'
	run perl -pe 's/<code>[^<]*<\/code>//g; s/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)//g' <<<"$output"
	refute_contains '<b>' @all '[x]' '`'
}

@test "a change of signer is the verdict, in each format" {
	snugc --portable -o old.json
	XDG_STATE_HOME=$HOME/other snugc --portable -o new.json
	run snugc diff --markdown old.json new.json
	assert_success
	assert_equal "${lines[0]}" '### The plan has another signer, and the sandbox gets no wider'
	assert_contains "now \`$(jq -r .signature.key new.json)\`, and was \`$(jq -r .signature.key old.json)\`"
	run snugc diff old.json new.json
	assert_contains 'Another signer' "$(jq -r .signature.key new.json)"
	snugc diff --json old.json new.json >diff.json
	assert_schema diff diff.json
	assert_equal "$(jq .signers.after diff.json)" "$(jq .signature.key new.json)"
	run snugc diff --markdown old.json old.json
	assert_equal "${lines[0]}" '### The sandbox is unchanged'
}

@test "check says when protections are the only difference, and --explain names them" {
	local older='del(.syscalls[] | select(.deny | index("syslog"))) | .private -= ["{config}/revoked"]'

	profile mine 'tmpfs = ["/scratch"]'
	snugc -p mine | jq "$older" >plan.json
	run snugc check plan.json
	assert_status 1
	assert_contains 'The only difference is the protections' syslog revoked
	snugc check --json plan.json | tee check.json | jq -e .only_protections
	assert_schema check check.json
	profile mine 'limits.timeout = "1m"'
	run snugc check plan.json
	refute_contains 'only difference' built-in

	snugc -p @guard | jq "$older" >plan.json
	snugc --explain --json --plan plan.json | grep 'would gain protections: .*revoked.*syslog'
	snugc --explain --json --plan "$ROOT/tests/fixtures/format-1/portable.json" | grep 'would gain protections: .*syslog'
	profile mine 'syscalls.allow = ["perf", "nesting"]'
	for selection in mine @guard,@node,@git; do
		snugc -p "$selection" | snugc --explain --json --plan - >explained
		refute grep 'would gain' explained
	done
}
