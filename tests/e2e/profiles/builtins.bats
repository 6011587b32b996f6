#!/usr/bin/env bats
load ../lib/common

builtins() {
	snugc profile list --json | jq -r '.profiles[].name'
}

@test "every built-in is valid by the profile schema, and has a description" {
	need python3
	for file in "$ROOT"/stdlib-profiles/*.toml; do
		echo "${file##*/}" "$file"
	done | python3 -c '
import json, sys, tomllib
for name, file in map(str.split, sys.stdin):
    json.dump(tomllib.load(open(file, "rb")), open(name + ".json", "w"))'
	assert_schema profile ./*.json
	echo '{"profile": {"a": {"rww": []}}}' >wrong
	refute assert_schema profile wrong
	snugc profile list --json | jq -e 'all(.profiles[]; .description != "" and (.broken | not))'
}

@test "the committed profile schema is the one that the tables of keys give" {
	snugc profile schema | diff "$ROOT/schema/profile.schema.json" - ||
		fail 'run: build/bin/snugc profile schema >schema/profile.schema.json'
}

@test "each built-in gives a plan that passes the schemas and snugx --verify" {
	local name helper

	mkdir "$HOME/plans" && cd "$HOME/plans"
	for name in $(builtins); do
		snugc -p "$name" -o "$name.json" "$PROJECT"
		snugx --verify "$name.json" >/dev/null
	done
	assert_schema plan ./*.json
	jq -r '.services[] | select(.config) | "\(.helper) \(.config | tojson)"' ./*.json | sort -u >configs
	while read -r helper config; do
		count=$((count + 1))
		echo "$config" >"$helper.$count.config"
	done <configs
	while read -r helper; do
		assert_schema "services/$helper" "$helper".*.config
	done < <(cut -d' ' -f1 configs | uniq)
}

@test "the order and repetition of built-ins never change a plan" {
	local names first

	RANDOM=1
	mapfile -t names < <(builtins)
	for _ in {1..15}; do
		local a=${names[RANDOM % ${#names[@]}]} b=${names[RANDOM % ${#names[@]}]} c=${names[RANDOM % ${#names[@]}]}

		first=$(snugc -p "$a,$b,$c" 2>&1; echo $?)
		assert_equal "$(snugc -p "$c" -p "$a,$c,$b,$a" 2>&1; echo $?)" "$first"
	done
}
