#!/usr/bin/env bats
# The mock network itself: the other tests trust what it logs.

load ../lib/common
load ../lib/world

@test "a user with no capabilities reaches the mocks by name, and they log it" {
	world_start
	world name example.test 203.0.113.10 2001:db8:2::10
	world mock internet http:80 https:443

	run world host curl -sS4 http://example.test/plain
	assert_output "hello from 203.0.113.10 80"
	run world host curl -sS6 --cacert "$WORLD/ca.pem" https://example.test/secure
	assert_output "hello from 2001:db8:2::10 443"
	run cat "$WORLD/internet.log" "$WORLD/dns.log"
	assert_contains "GET /plain example.test" "tls 2001:db8:2::10 443 example.test" "AAAA example.test"
	world host grep -q 'CapEff:.0*$' /proc/self/status
}

@test "servers die with the world" {
	world_start
	# shellcheck disable=SC2016 # the inner shell expands it
	world serve internet 80 sh -c 'read -r pid _ </proc/self/stat; echo "$pid" >pid
		exec python3 -m http.server 80'
	kill -0 "$(<pid)"
	world_stop
	wait_until test ! -e "/proc/$(<pid)"
}

@test "with --subuids, newuidmap works inside" {
	need newuidmap
	grep -qs "^$USER:" /etc/subuid || skip "needs a range in /etc/subuid"
	world_start --subuids
	run world host unshare --map-root-user --map-auto cat /proc/self/uid_map
	assert_success
	assert_equal "${#lines[@]}" 2
}
