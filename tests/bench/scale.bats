#!/usr/bin/env bats
# Files of each stated limit, against files of a tenth of that.
load bench

# Writes $1.toml, whose profile `p` has that many grants.
grants() {
	printf '[profile.p]\nro = [%s]\n' "$(seq -f '"~/many/%g",' "$1")" >"$1.toml"
	snugc allow "$1.toml"
}

@test "mounts" {
	mkdir -p "$HOME"/many/{1..9900}
	for count in 990 9900; do
		grants "$count" && snugc -f "$count.toml" -p p -o "$HOME/$count.json"
	done
	scales 'snugc, 9,900 grants against 990' 5 snugc -f 9900.toml -p p ::: snugc -f 990.toml -p p
	scales 'snugx, 9,900 grants against 990' 5 snugx "$HOME/9900.json" -- true ::: snugx "$HOME/990.json" -- true
}

@test "a pattern with ** in a project of 100,000 files" {
	mkdir -p {1..50}/{1..100}
	printf '%s\n' {1..50}/{1..100}/{1..20} {1..50}/.env | xargs touch
	profile p 'hide = ["{target}/**/.env"]'
	snugc -p p -o "$HOME/plan.json"
	compare 'a start with ** in hide, against find' 2 11 snugx "$HOME/plan.json" -- true ::: find . -name .env
}

@test "a profile file and a plan of 15 MB" {
	for count in 14000 140000; do
		{ echo '[profile.p.environ.set]' && seq -f "V%.0f = '$(printf '%055d' 0)'" "$count"; } >"$count.toml"
		snugc allow "$count.toml" && snugc -f "$count.toml" -p p -o "$HOME/$count.json"
	done
	scales 'snugc, ten times the variables' 3 snugc -f 140000.toml -p p ::: snugc -f 14000.toml -p p
	scales 'snugx --verify, ten times the plan' 3 snugx --verify "$HOME/140000.json" ::: snugx --verify "$HOME/14000.json"
}

# Each has 500 chains, so that start-up is a small part of the time.
@test "includes 128 deep" {
	for depth in 13 128; do
		awk -v depth="$depth" 'BEGIN {
			for (chain = 0; chain < 500; chain++) {
				for (i = 1; i < depth; i++) printf "profile.c%d-%d.include = [\"c%d-%d\"]\n", chain, i, chain, i + 1
				printf "profile.c%d-%d.tmpfs = [\"/scratch\"]\n", chain, depth
				heads = heads "\"c" chain "-1\","
			}
			print "profile.p.include = [" heads "]"
		}' >"$depth.toml"
		snugc allow "$depth.toml"
	done
	scales 'snugc, includes 128 deep' 5 snugc -f 128.toml -p p ::: snugc -f 13.toml -p p
}

# No key nests so deep: each file is read whole, and then refused with the words in $0.
@test "values 128 deep" {
	# shellcheck disable=SC2016
	local refused=(sh -c '"$@" 2>&1 | grep "$0"') nest

	for depth in 12 124; do
		nest=$(printf '[%.0s' $(seq "$depth"))$(printf ']%.0s' $(seq "$depth"))
		yes "$nest," | head -n 5000 >nests
		{ echo 'profile.p.description = [' && cat nests && echo ']'; } >"$depth.toml"
		{ echo '{"deep": [' && cat nests && echo '[]],' && snugc | sed 1d; } >"$depth.json"
	done
	scales 'snugc, values 128 deep' 5 "${refused[@]}" 'found a list' snugc allow 124.toml \
		::: "${refused[@]}" 'found a list' snugc allow 12.toml
	scales 'snugx, values 128 deep' 5 "${refused[@]}" 'unknown key' snugx --verify 124.json \
		::: "${refused[@]}" 'unknown key' snugx --verify 12.json
}
