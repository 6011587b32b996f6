#!/usr/bin/env bats
# What the gateway writes into a run's record, and when it tells the user. Every token is a dummy.

load ../lib/common
load ../lib/world
load ../lib/gateway
load ../lib/terminal

VALUE=dummy/0123456789+Value
PLACEHOLDER=snug-secret-TOKEN-placeholder

# host_totals HOST PORT ALLOWED FILTER: of the last such event.
host_totals() {
	recorded host "map(select(.host == \"$1\" and .port == $2 and .allowed == $3)) | last | $4"
}

with_secret() {
	profile list 'allow_hosts = ["*.test"]' 'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test"] }'
	export REAL=${1:-$VALUE} SSL_CERT_FILE=$WORLD/ca.pem
}

@test "each host has its port, its count and the exact bytes each way" {
	allow a.test:7000 b.test
	run listed bash -c 'for size in 3000000 5; do
			exec 9<>/dev/tcp/a.test/7000; head -c $size /dev/zero >&9 & head -c $((size + 29)) <&9 >/dev/null
		done
		curl -s xa.test; curl -s a.test; curl -s a.test; curl -s -H "Host: a.test" b.test; curl -s b.test:22'
	assert_equal "$(host_totals a.test 7000 true '[.count, .sent, .received]')" '[2,3000005,3000063]'
	assert_equal "$(host_totals xa.test 0 false '[.count, .reason]')" '[1,"no profile allows it"]'
	assert_equal "$(host_totals a.test 80 false .count)" 2
	assert_equal "$(host_totals b.test 80 false .reason)" 'its Host header is for "a.test"'
	assert_equal "$(host_totals b.test 22 false .count)" 1

	allow a.test:7002
	run talk a.test 7002
	assert_equal "$(host_totals a.test 7002 true '[.count, .reason]')" '[0,"Connection refused"]'
}

has_sent() {
	[[ $(host_totals a.test 7000 true .sent) == "$1" ]]
}

@test "a connection that is still open is in the record of a run that is killed" {
	allow a.test:7000
	background world host snug -p list . -- bash -c 'exec 9<>/dev/tcp/a.test/7000; echo 1234 >&9; sleep 99'
	wait_until has_sent 5
	kill -KILL $!
	wait $! || true
	has_sent 5
}

@test "a flood of refused names is counted, and keeps no reached host out" {
	allow a.test
	run listed python3 -c '
import socket, urllib.request
for n in range(1500):
    try: socket.gethostbyname(f"{n % 500}." + ".".join(["x" * 60] * 4))
    except OSError: pass
urllib.request.urlopen("http://a.test/").read()'
	assert_equal "$(host_totals a.test 80 true '.count == 1 and .received > 0')" true
	assert_equal "$(recorded host 'map(select(.allowed | not).host) | [first[:2], (unique | length)]')" '["0.",200]'
	assert_equal "$(recorded dropped 'last | [.of, .count]')" '["host",900]'
}

@test "under @net the names that are looked up are recorded, with a secret and without" {
	need_pasta
	profile list 'secrets.TOKEN = { from_env = "HOME", hosts = ["a.test"] }'
	for profiles in @net @net,list; do
		run world host snug -p "$profiles" . -- sh -c 'curl -s a.test b.test; curl -s b.test; curl -s none.test'
		assert_contains "hello from 203.0.113.11"
		assert_equal "$(recorded lookup 'map({(.name): .count}) | add')" '{"a.test":1,"b.test":2,"none.test":1}'
	done
}

@test "each request that carried a secret is recorded, without its query" {
	with_secret
	listed sh -c 'curl -s -H "X-Key: $TOKEN" "https://a.test/one?private=1" --next -s https://a.test/bare \
		--next -s -X PUT -u "me:$TOKEN" https://a.test/two%20b --next -sk -H "X-Key: $TOKEN" https://b.test/'
	assert_equal "$(recorded request 'map("\(.secret) \(.host) \(.method) \(.path) \(.allowed)") | join(", ")')" \
		"TOKEN a.test GET /one true, TOKEN a.test PUT /two%20b true"
}

@test "no value gets into the record: by a path, a name, a header, the command or an exec" {
	with_secret
	listed sh -c 'for path in "$1" "$2" "$3"; do curl -s -H "X-Key: $TOKEN" "https://a.test/x/$path"; done
		curl -s -H "Host: $1" b.test' "--key=$VALUE." "$VALUE" dummy%2F0123456789%2bValue \
		"$(printf %0590d 0)$VALUE"
	assert_equal "$(recorded request '.[:2] | map(.path) | unique[]')" "/x/$PLACEHOLDER"
	assert_equal "$(recorded command '.[0].command[3]')" "--key=$PLACEHOLDER."
	refute grep -rqiF -e "$VALUE" -e 0dummy "$XDG_STATE_HOME"

	with_secret dummy-Label
	start_run held -p list
	run snugc exec held -- curl -s dummy-Label.example x.dummy-Label.test
	assert_equal "$(recorded exec '.[0].command[2]')" "$PLACEHOLDER.example"
	assert_equal "$(snugc ps --json | jq -r '.[0].command[0]')" sh
	assert_contains "refused $PLACEHOLDER.example"
	refute grep -rqi dummy-label "$XDG_STATE_HOME"
}

@test "a refusal is said once, while the command runs, and to each exec that meets it" {
	allow a.test
	start_run held -p list
	for _ in 1 2; do
		run snugc exec held -- sh -c 'curl -s b.test; curl -s b.test'
		assert_output "snugc: refused b.test: no profile allows it"
	done
	assert_equal "$(grep -c 'refused b.test' ~/held.log)" 1
	wait_until grep -q 'to allow that in this run too: snugc grant host b.test' ~/held.log
}

@test "a refusal waits while a full-screen program has the terminal" {
	allow a.test
	at_terminal <<-'END'
		def refusal_is_shown(before, after):
		    script = f"{before}; echo drawn; read x; curl -s b.test; echo tried; read x; {after}; echo back; read x"
		    t.type(f"world host snug -p list . -- sh -c '{script}'\n")
		    t.expect("drawn\r*\n")
		    t.type("\n")
		    early = "refused b.test" in t.expect("tried\r*\n")
		    t.type("\n")
		    if not early:
		        t.expect("refused b.test")
		    t.run("")
		    return early
		assert refusal_is_shown(":", ":")
		assert not refusal_is_shown("stty -icanon", "stty icanon")
		assert not refusal_is_shown(r'printf "\033[?1049h"', r'printf "\033[?1049l"')
	END
}

@test "inspect shows all that the gateway records, and each event fits the schema" {
	echo dummy-first >~/token
	profile list 'allow_hosts = ["a.test", "a.test:7002"]' \
		'secrets.TOKEN = { from_file = "~/token", hosts = ["a.test"], requests = ["GET /open"] }'
	SSL_CERT_FILE=$WORLD/ca.pem start_run held -p list
	echo dummy-second >~/token
	snugc grant host xa.test
	snugc exec -- sh -c 'curl -s -u ":$TOKEN" https://a.test/open https://a.test/shut; curl -s b.test a.test:7002 xa.test'
	snugc stop
	run snugc inspect
	assert_contains "GET" /open /shut b.test xa.test "Connection refused" "exec sleep 999"
	split -l 1 "$XDG_STATE_HOME"/snug/runs/* ../event.
	assert_schema record ../event.*
}
