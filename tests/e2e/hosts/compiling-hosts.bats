#!/usr/bin/env bats
# What the compiler and the reports make of lists of hosts and of secrets.

load ../lib/common

# refused WORDS PROFILES LINE...
refused() {
	profile p "${@:3}"
	run --separate-stderr snugc -p "p$2" .
	assert_status 65
	assert_output ""
	assert_contains "$1"
}

@test "a host that is misspelt is refused with the way to write it" {
	refused "no scheme" '' 'allow_hosts = ["https://a.test/"]'
	refused "include @net" '' 'allow_hosts = ["*"]'
	refused '"*." at the start' '' 'allow_hosts = ["a*.test"]'
	refused "1 to 65535" '' 'deny_hosts = ["a.test:65536"]'
	refused "four numbers" '' 'allow_hosts = ["127.1"]'
	refused "xn--" '' 'allow_hosts = ["bücher.test"]'
	refused "p.toml:2" '' 'allow_hosts = ["a.test\u0000.b.test"]'
	refused "cannot be given a way" '' 'allow_hosts = ["0.0.0.0"]'
	refused "host_ports takes" '' 'allow_hosts = ["127.0.0.1:5432"]' 'host_ports = [5432]'
}

@test "spellings of one host give one entry, on a line of its own" {
	profile p 'allow_hosts = ["A.test.", "a.test", "2001:DB8:0::1", "b.test"]' 'ask_hosts = true' \
		'deny_hosts = ["c.test"]'
	snugc -p p -o plan.json .
	assert_equal "$(sed -n 's/.*"host": "\([^"]*\)".*/\1/p' plan.json | xargs)" \
		"[2001:db8::1] a.test b.test c.test"
	jq '.services[] | select(.helper == "gateway").config' plan.json | assert_schema services/gateway
}

@test "with @net a list is warned of, and a deny list is refused" {
	profile p 'allow_hosts = ["a.test"]'
	run --separate-stderr snugc -p p .
	assert_equal "$stderr" ""
	run --separate-stderr snugc -p p,@net .
	assert_success
	assert_contains "allow_hosts restricts nothing: @net"
	refused "cannot be enforced" ,@net 'deny_hosts = ["a.test"]'
	refused "cannot be enforced" ,@net-host 'deny_hosts = ["a.test"]'
}

@test "a listed loopback port may not be one that is forwarded" {
	for key in host_ports publish; do
		profile list 'allow_hosts = ["127.0.0.1:7001", "a.test:7000"]' "$key = [7000]"
		snugc -p list . >/dev/null
		profile list 'allow_hosts = ["127.0.0.1:7000"]' "$key = [7000]"
		run snugc -p list .
		assert_status 65
		assert_contains "$key takes that port"
	done
}

@test "a secret that cannot be masked is refused, and one that cannot be sent is warned of" {
	good='secrets.T = { from_env = "REAL", hosts = ["a.test"] }'
	refused "cannot be masked" ,@net-host "$good"
	refused "would give the sandbox the secret" ,@net "$good" 'environ.inherit.REAL = true'
	refused "exactly one" ,@net 'secrets.T = { hosts = ["a.test"] }'
	refused "name in hosts" ,@net 'secrets.T = { from_env = "R", hosts = [] }'
	refused "told apart" ,@net "$good" \
		'secrets.U = { from_env = "R", hosts = ["b.test"], placeholder = "snug-secret-T-place" }'
	profile q 'identity.gh = { user = "home" }'
	refused q.toml ,q 'identity.gh = { user = "work" }'
	assert_contains p.toml

	profile p "$good"
	run snugc -p p .
	assert_success
	assert_contains 'add allow_hosts = ["a.test"]'
}

@test "why says which rule decides a host, or which line would allow it" {
	profile p 'allow_hosts = ["*.a.test"]' 'deny_hosts = ["no.a.test"]' 'host_ports = [5432]'
	while IFS='|' read -r host expected words; do
		run snugc why -p p "$host"
		assert_status "$expected"
		assert_contains "$words"
	done <<-'END'
		x.a.test|0|allowed by *.a.test
		no.a.test|1|denied by no.a.test
		b.test:443|1|allow_hosts = ["b.test"]
		x.a.test:22|1|allow_hosts = ["x.a.test:22"]
		localhost:5432|0|the host's loopback
		127.0.0.1:6379|1|host_ports = [6379]
	END
	snugc why -p @net b.test:22
	refute snugc why -p @net 169.254.0.1
}

@test "the reports name hosts and secrets, and diff knows what widens" {
	profile wide 'allow_hosts = ["*.a.test"]'
	profile one 'allow_hosts = ["x.a.test"]'
	profile token 'secrets.T = { from_command = ["pass", "api"], hosts = ["x.a.test"] }'
	run snugc --explain -p one,token .
	output=$(xargs -d '\n' <<<"$output" | tr -s ' ')
	assert_contains "connect to x.a.test" "but not read, T" "pass api"
	for name in wide one wide,one one,token; do snugc -p "$name" -o "$name.json" .; done
	snugc diff wide.json wide,one.json
	snugc diff wide.json one.json
	run snugc diff one.json wide.json
	assert_status 1
	run snugc diff one.json one,token.json
	assert_status 1
	assert_contains "T to x.a.test"
}
