#!/usr/bin/env bats
# `snugc grant host` and the sandboxes that already run.

load ../lib/common
load ../lib/world
load ../lib/gateway

# reaches RUN HOST [PORT]
reaches() {
	snugc exec "$1" -- bash -c "$TALK"'; talk "$@"' - "$2" "${3:-7000}" 2>&1 | grep -q '^hello'
}

@test "a host takes effect at once in each of the project's runs, and goes into the record" {
	allow b.test
	start_run first -p list
	snugc grant host xa.test:7000
	start_run second
	reaches first xa.test
	for host in a.test x.a.test 203.0.113.77 2001:db8:2::10; do
		refute reaches second "$host"
	done
	run snugc grant host a.test:7000 host '*.a.test:7000' host 203.0.113.77:7000 host '[2001:db8:2::10]:7000'
	assert_contains "sandbox first has a.test:7000 now" "sandbox second has *.a.test:7000 now"
	refute_contains "next start"
	for host in a.test x.a.test 203.0.113.77 2001:db8:2::10; do
		reaches first "$host"
		reaches second "$host"
	done
	refute reaches second a.test 7001
	assert_equal "$(recorded granted 'map(.host) | .[:2]')" '["a.test:7000","*.a.test:7000"]'
	snugc stop second
	refute grep -q 'allow_hosts = .*"a.test:7000"' ~/second.log
}

@test "a grant starts no process that the sandbox could stop" {
	snugc grant host b.test
	start_run held
	run snugc grant host a.test
	assert_contains "sandbox held has a.test now"
	# After init, the first command, and this one's parent.
	assert_equal "$(snugc exec -- readlink /proc/self)" 4
}

@test "a new port opens at an address that a client remembers" {
	snugc grant host a.test
	start_run held
	address=$(snugc exec -- getent ahostsv4 a.test | awk '{ print $1; exit }')
	refute reaches held "$address"
	snugc grant host a.test:7000
	reaches held "$address"
}

@test "it never widens a saved plan, --no-defaults, another project, or a target without the set-up" {
	allow b.test
	mkdir inner ../other
	snugc grant host b.test
	snugc -o ../plan.json
	background world host snugx --name saved ../plan.json -- sh -c 'touch up; exec sleep 999'
	wait_until test -e up
	start_run bare --no-defaults -p @sys,@home,@target-rw,this_project
	start_run inner -p list inner
	start_run other -p list ../other
	start_run plain
	run snugc grant host a.test:7000
	assert_contains "saved does not gain" "bare does not gain" "plain has a.test:7000 now"
	refute_contains inner other
	reaches plain a.test
	for name in saved bare inner other; do
		refute reaches "$name" a.test
	done
}

@test "the gateway itself takes a grant only in a run that accepts them" {
	snugc grant host b.test
	snugc -o ../plan.json
	background world host snugx --name saved ../plan.json -- sh -c 'touch up; exec sleep 999'
	wait_until test -e up
	python3 - "$XDG_STATE_HOME"/snug/runs/* <<-'END'
		import sys
		with open(sys.argv[1], "r+") as record:
		    text = record.read().replace('"accepts_grants":false', '"accepts_grants":true ')
		    record.seek(0)
		    record.write(text)
	END
	run snugc grant host a.test:7000
	assert_contains "saved does not gain a.test:7000: its gateway"
	refute reaches saved a.test
}

@test "it never passes deny_hosts, the run's or a newer one of the set-up's" {
	profile list 'allow_hosts = []' 'deny_hosts = ["b.test", "x.a.test"]'
	start_run held -p list
	snugc grant line 'deny_hosts = ["y.a.test"]'
	run snugc grant host b.test:7000 host '*.a.test:7000'
	assert_contains "does not gain b.test:7000: deny_hosts has it"
	reaches held z.a.test
	for host in b.test x.a.test y.a.test; do
		refute reaches held "$host"
	done
}

@test "other grants and a removal wait for the next start, and say so" {
	snugc grant host b.test
	start_run held
	run snugc grant host a.test:7000 env EDITOR
	assert_contains "has a.test:7000 now" "The rest applies from the next start."
	run snugc grant --remove host a.test:7000
	assert_contains "It applies from the next start."
	reaches held a.test
}

@test "a suspended run is named, and gains the host when the grant is repeated" {
	snugc grant host b.test
	start_run held
	kill -STOP $!
	run snugc grant host a.test:7000
	kill -CONT $!
	assert_contains "if it is suspended"
	refute reaches held a.test
	run snugc grant host a.test:7000
	assert_contains "already has" "has a.test:7000 now"
	reaches held a.test
}
