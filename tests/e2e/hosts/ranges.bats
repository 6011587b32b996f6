#!/usr/bin/env bats
# Ranges of addresses in allow_hosts and deny_hosts.

load ../lib/common
load ../lib/world
load ../lib/gateway

# reached HOST:PORT...: those of them that answer, from one sandbox.
reached() {
	listed bash -c "$TALK"'; for place; do
		talk "${place%:*}" "${place##*:}" 2>&1 | grep -q ^hello && echo "$place"; done; true' - "$@" \
		2>"$HOME/errors" | xargs
}

@test "an internal name works wherever in the range its address lies, and no other name does" {
	world name db.test 10.0.0.5
	world name other.test 10.0.0.5
	for range in 10.0.1.0/24:7000 10.0.0.0/8:7001; do
		allow db.test:7000 "$range"
		assert_equal "$(reached db.test:7000)" ""
	done
	allow db.test:7000 10.0.0.0/8:7000
	assert_equal "$(reached db.test:7000 other.test:7000)" db.test:7000
}

@test "each address of a range can be dialled, on its ports alone, beside names" {
	allow 203.0.113.64/26:7000 '2001:db8:2::/64:7000' 10.0.0.0/8 a.test:7000 203.0.113.70:7001
	assert_equal "$(reached 203.0.113.{63,64,127,128}:7000 203.0.113.{65,70}:7001 2001:db8:2::11:7000 \
		a.test:7000 10.0.0.5:7000 127.0.0.1:7000)" \
		"203.0.113.64:7000 203.0.113.127:7000 203.0.113.70:7001 2001:db8:2::11:7000 a.test:7000"
	grep -q 'allow_hosts = .*"203.0.113.65:7001", "10.0.0.5:7000"\]' ~/errors
	run listed curl -sS --cacert ca.pem http://10.0.0.5/ https://10.0.0.5/
	assert_output $'hello from 10.0.0.5 80\nhello from 10.0.0.5 443'
}

@test "a denied range wins, whichever name leads into it" {
	profile list 'allow_hosts = ["*.test:7000", "203.0.113.0/24:7000"]' 'deny_hosts = ["203.0.113.11/32", "::/0"]'
	assert_equal "$(reached {a.test,b.test,203.0.113.10,203.0.113.11}:7000)" "a.test:7000 203.0.113.10:7000"
	not_logged internet 203.0.113.11
}

@test "no range leads to this machine" {
	world root host ip address add 10.9.9.9/32 dev eth0
	world name loop.test 127.0.0.1
	world name own.test 10.9.9.9
	allow '*.test:7000' 0.0.0.0/0:7000
	assert_equal "$(reached {loop.test,own.test,127.0.0.1,10.9.9.9,192.0.2.3,10.0.0.5}:7000)" 10.0.0.5:7000
	nothing_logged host
	allow '*.test:7000' 0.0.0.0/0:7000 10.9.9.9:7000
	assert_equal "$(reached own.test:7000)" own.test:7000
}

@test "a range can be granted to a running sandbox" {
	snugc grant host a.test:7000
	start_run held
	snugc exec -- getent hosts a.test
	snugc grant host 10.0.0.0/8:7000
	run snugc exec -- bash -c "$TALK; talk 10.0.0.5 7000; talk a.test 7000"
	assert_output $'hello from 10.0.0.5 7000\nhello from 203.0.113.10 7000'
}

@test "a range that is miswritten, or cannot work, is refused with the cure" {
	while IFS='|' read -r line words; do
		profile list "${line//; /$'\n'}"
		run snugc -p list .
		assert_status 65
		assert_contains "$words"
	done <<-'END'
		allow_hosts = ["10.1.2.3/8"]|its first address
		allow_hosts = ["10.0.0.0/33"]|a range is like
		allow_hosts = ["10.0.0.0/"]|a range is like
		allow_hosts = ["10.0.0.0/8:0"]|a port is
		allow_hosts = ["10.0.0.0:443/8"]|only the host
		allow_hosts = ["127.0.0.0/8:7000"]|by itself
		allow_hosts = ["10.0.0.0/8:5432"]; host_ports = [5432]|takes that port
		secrets.A = { from_env = "A", hosts = ["10.0.0.0/8"] }|a range only in a list
	END
}

@test "the reports show a range, and diff knows what lies within one" {
	allow '[FD00::/8]:443' 10.0.0.0/8
	run snugc --explain -p list
	assert_contains "10.0.0.0/8" "[fd00::]/8:443"
	run snugc why -p list 10.1.2.3:443
	assert_contains "allowed by 10.0.0.0/8"
	while IFS='|' read -r before after wider; do
		profile list "${before//; /$'\n'}" && snugc -p list -o ../before.json
		profile list "${after//; /$'\n'}" && snugc -p list -o ../after.json
		run snugc diff ../before.json ../after.json
		[[ $status == "$wider" ]] || fail "$before to $after: $output"
	done <<-'END'
		allow_hosts = ["10.0.0.0/8"]|allow_hosts = ["10.1.0.0/16:443", "10.2.0.1/32"]|0
		allow_hosts = ["10.0.0.0/16"]|allow_hosts = ["10.0.0.0/8"]|1
		allow_hosts = ["10.0.0.0/8"]|allow_hosts = ["10.0.0.0/16:22"]|1
		allow_hosts = ["10.0.0.0/8"]|allow_hosts = ["10.0.0.1"]|1
		allow_hosts = ["10.0.0.0"]|allow_hosts = ["10.0.0.0/8"]|1
		allow_hosts = ["::/0"]|allow_hosts = ["10.0.0.0/8"]|1
		allow_hosts = ["a.test"]; deny_hosts = ["10.0.0.1"]|allow_hosts = ["a.test"]; deny_hosts = ["10.0.0.0/8"]|0
		allow_hosts = ["a.test"]; deny_hosts = ["10.0.0.0/8"]|allow_hosts = ["a.test"]; deny_hosts = ["10.0.0.0/9"]|1
	END
}
