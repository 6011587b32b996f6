#!/usr/bin/env bats
load bench
load ../e2e/lib/world

setup() {
	common_setup
	need bwrap jq
	need_pasta
	world_start
	cp "$BUILD/tests/bench/traffic" .
}

teardown() {
	world_stop
	common_teardown
}

# measure NAME PROFILE SIDE ADDRESS
measure() {
	local missed=0

	world serve "$3" 9000 ./traffic serve 9000
	for way in down up; do
		figure "$1, $way" "$(rate world_snug -p "$2" . -- ./traffic "$way" "$4" 9000)" ' Gbit/s' '>=' 5 \
			"$(rate world host ./traffic "$way" "$4" 9000) without snug" || missed=1
	done
	world mock "$3" tcp:7000
	ulimit -n "$(ulimit -Hn)"
	figure "$1, connections at once" "$(world_snug -p "$2" . -- python3 - 1000 "$4" 7000 \
		<"$ROOT/tests/e2e/lib/at-once.py")" '' '>=' 1000
	return "$missed"
}

@test "start-up with @net" {
	local medians ours theirs

	snugc -o "$TEST_DIR/default.json" .
	snugc -p @net -o "$TEST_DIR/net.json" .
	bubblewrap_plain "$TEST_DIR/default.json"
	medians=$(world host "$BUILD/tests/bench/interleave" 300 \
		snugx "$TEST_DIR/net.json" -- /bin/true ::: "${BWRAP[@]}" /bin/true)
	read -r ours theirs _ <<<"$medians"
	ratio 'snugx with @net' 1.5 "$ours" "$theirs" ms '300 rounds'
}

@test "traffic through @net" {
	measure @net @net internet 203.0.113.10
}

@test "traffic through host_ports" {
	profile ports 'host_ports = [7000, 9000]'
	measure host_ports ports host 127.0.0.1
}
