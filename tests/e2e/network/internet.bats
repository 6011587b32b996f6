#!/usr/bin/env bats
# @net and @net-host. Each test has a mock network of its own, which it may take apart.
# shellcheck disable=SC2016 # the sandbox's shell expands these

load ../lib/common
load ../lib/world

setup() {
	common_setup
	need_pasta
	world_start
	world name example.test 203.0.113.10 2001:db8:2::10
	cp "$ROOT/tests/e2e/lib/probe.py" .
}

teardown() {
	world_stop
	common_teardown
}

net() {
	world_snug -p @net . -- "$@"
}

# Starts a sandbox as $sandbox, which runs each line given to `inside`.
start_sandbox() {
	rm -f orders results started
	mkfifo orders results
	background world host snug -p @net . -- sh -c \
		': >started; while read -r line <orders; do eval "$line" >&2; echo $? >results; done' 2>errors
	sandbox=$!
	wait_until test -e started
}

inside() {
	echo "$*" >orders
	return "$(timeout 30 cat results)"
}

# delay_pasta [INSTEAD]: pasta starts only once there is a file "sent".
delay_pasta() {
	mkdir "$HOME/bin"
	printf '#!/bin/sh\nuntil rm %q/sent; do sleep 0.2; done 2>/dev/null\n%s\nexec %q "$@"\n' \
		"$PWD" "${1:-}" "$(command -v pasta)" >"$HOME/bin/pasta"
	chmod +x "$HOME/bin/pasta"
	PATH=$HOME/bin:$PATH
}

# Gives the world an /etc of its own, in which resolv.conf is a link to $1.
link_resolv_conf() {
	mkdir "$WORLD/etc"
	cp -a /etc/{passwd,group,nsswitch.conf} "$WORLD/etc"
	ln -s "$1" "$WORLD/etc/resolv.conf"
	world root host sh -c 'mount --bind "$WORLD/etc" /etc && mount -t tmpfs none /run'
}

# odd_resolver N SECONDS CODE: one at 203.0.113.N that takes that long, and gives that response code.
odd_resolver() {
	world serve internet "90$1" python3 -c '
import socket, struct, sys, threading
n, seconds, code = map(int, sys.argv[1:])
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind((f"203.0.113.{n}", 53))
ready = socket.create_server(("", 9000 + n))
record = b"" if code else struct.pack("!HHHIH4B", 0xC00C, 1, 1, 0, 4, 203, 0, 113, 10)
while True:
    query, peer = server.recvfrom(512)
    head = query[:2] + struct.pack("!5H", 0x8180 | code, 1, bool(record), 0, 0)
    threading.Timer(seconds, server.sendto, (head + query[12:] + record, peer)).start()' "$@"
}

@test "@net reaches the internet by name in both families, and nothing does without it" {
	world mock internet http:80

	run net sh -c 'curl -sS4 example.test && curl -sS6 example.test'
	assert_output $'hello from 203.0.113.10 80\nhello from 2001:db8:2::10 80'

	world forget
	run world_snug . -- sh -c 'curl -sS example.test || curl -sS 203.0.113.10'
	assert_failure
	assert_equal "$(cat "$WORLD/internet.log" "$WORLD/dns.log")" ""
}

@test "no address of the host is reachable, however a socket is routed" {
	local addresses=(127.0.0.1 127.0.0.53 0.0.0.0 192.0.2.2 192.0.2.3 198.51.100.1 10.9.8.7
		192.0.2.255 255.255.255.255 224.0.0.1 198.19.255.1 ::1 ::ffff:192.0.2.2 2001:db8:1::2
		2001:db8:d::1 fe80::2 ff02::1 fd00:5e::1)

	world root host ip -batch - <<-END
		address add 198.51.100.1/32 dev lo
		address add 2001:db8:d::1/128 dev lo
		route add local 10.9.0.0/16 dev lo
	END
	world mock host tcp:7000 udp:7000
	world mock internet tcp:7000 udp:7000

	world_snug -p @net-host . -- python3 probe.py 7000 "${addresses[@]}"
	run cat "$WORLD/host.log"
	assert_contains "tcp 127.0.0.1" "tcp 192.0.2.3" "udp 10.9.8.7" "tcp 2001:db8:d::1" "udp fe80::2" \
		"udp 224.0.0.1" "udp ff02::1"

	world forget
	net python3 probe.py 7000 "${addresses[@]}" 203.0.113.10 2001:db8:2::10
	wait_until grep -q "bound_to_device 2001:db8:2::10" "$WORLD/internet.log"
	assert_equal "$(<"$WORLD/host.log")" ""
}

@test "a range that another routing table makes local is sealed, and a proxy's catch-all is not" {
	world root host ip -batch - <<-END
		route add local 10.9.0.0/16 dev lo table 1000
		rule add to 10.9.0.0/16 lookup 1000
		route add local 0.0.0.0/0 dev lo table 100
		rule add fwmark 1 lookup 100
	END
	world mock host tcp:7000 udp:7000
	world mock internet tcp:7000
	world host python3 probe.py 7000 10.9.8.7
	grep -q "udp 10.9.8.7" "$WORLD/host.log"

	world forget
	net python3 probe.py 7000 10.9.8.7 203.0.113.10
	wait_until grep -q 203.0.113.10 "$WORLD/internet.log"
	assert_equal "$(<"$WORLD/host.log")" ""
}

@test "a link-local neighbour is out of reach, and the rest of the local network is not" {
	world root internet ip address add 169.254.7.7/32 dev lo
	world mock internet tcp:7000
	world host python3 probe.py 7000 169.254.7.7
	grep -q 169.254.7.7 "$WORLD/internet.log"

	world forget
	net python3 probe.py 7000 169.254.7.7 192.0.2.1
	wait_until grep -q 192.0.2.1 "$WORLD/internet.log"
	refute grep -q 169.254.7.7 "$WORLD/internet.log"
}

@test "an address that the host gains during the run is sealed too" {
	world mock host tcp:7000 udp:7000
	world mock internet tcp:7000
	start_sandbox
	inside python3 probe.py 7000 203.0.113.77 2001:db8:2::11
	wait_until grep -q 203.0.113.77 "$WORLD/internet.log"

	world root host ip -batch - <<-END
		address add 203.0.113.77/32 dev eth0
		address add 2001:db8:2::11/128 dev eth0 nodad
	END
	inside python3 probe.py 7000 203.0.113.77 2001:db8:2::11
	assert_equal "$(<"$WORLD/host.log")" ""
	world host python3 probe.py 7000 203.0.113.77 2001:db8:2::11
	grep -q "tcp 2001:db8:2::11" "$WORLD/host.log"
}

@test "addresses that arrive faster than the helper hears of them are sealed too" {
	local helper

	start_sandbox
	helper=$(descendant "$sandbox" pasta | head -n 1)
	kill -STOP "$helper"
	printf 'route add local 10.1.%s dev lo\n' {1..4}.{1..250} | world root host ip -batch -
	kill -CONT "$helper"
	wait_until inside "ip route show table local | grep -q '10.1.4.250 dev snug0'"
}

@test "the sandbox cannot change its routes, and its servers stay inside" {
	start_sandbox
	inside ip route show table local
	refute inside ip route flush table local
	grep -q "not permitted" errors

	inside 'python3 -m http.server 7000 &'
	wait_until inside curl -so /dev/null 127.0.0.1:7000
	refute world host curl -s 127.0.0.1:7000
}

@test "DNS works over TCP, with the host's search list, and through a resolver of either family" {
	world mock host dns:53@::1
	world mock internet dns:53@203.0.113.53

	for server in 127.0.0.53 ::1 203.0.113.53; do
		printf 'nameserver 127.0.0.99\nnameserver %s\nsearch test\n' "$server" >"$WORLD/resolv.conf"
		run net sh -c 'getent ahostsv4 example && RES_OPTIONS=use-vc getent ahostsv6 example.test'
		assert_success
		assert_contains 203.0.113.10 2001:db8:2::10
	done
}

@test "with no search list, DNS searches the domain of the host's name" {
	local named=(world root host unshare --uts sh -c 'hostname box.test && exec "$@"' -
		nsenter --preserve-credentials --target "$(<"$WORLD/user.pid")" --user)

	need hostname
	"${named[@]}" getent ahostsv4 example
	"${named[@]}" snug -p @net . -- getent ahostsv4 example

	echo "search other" >>"$WORLD/resolv.conf"
	refute "${named[@]}" snug -p @net . -- getent ahostsv4 example
}

@test "DNS follows the host to another resolver, and passes a silent one by" {
	world mock internet dns:53@203.0.113.53
	echo "nameserver 127.0.0.99" >"$WORLD/resolv.conf"
	start_sandbox
	refute inside getent ahostsv4 example.test

	world root internet ip route add blackhole 198.51.100.53
	printf 'nameserver %s\n' 198.51.100.53 203.0.113.53 >"$WORLD/resolv.conf"
	inside getent ahostsv4 example.test
}

@test "DNS passes by a resolver that rejects the query" {
	for code in 2 4 5; do
		odd_resolver "6$code" 0 "$code"
		printf 'nameserver %s\n' "203.0.113.6$code" 127.0.0.53 >"$WORLD/resolv.conf"
		world host getent ahostsv4 example.test
		net getent ahostsv4 example.test
	done

	odd_resolver 63 0 3
	printf 'nameserver %s\n' 203.0.113.63 127.0.0.53 >"$WORLD/resolv.conf"
	refute net getent ahostsv4 example.test
}

@test "DNS waits for a slow resolver though the next one has failed" {
	odd_resolver 60 2 0
	printf '%s\n' "nameserver "{203.0.113.60,127.0.0.99} "options attempts:1" >"$WORLD/resolv.conf"
	net getent ahostsv4 example.test
}

@test "DNS keeps to the host's timeout" {
	odd_resolver 60 6 0
	printf '%s\n' "nameserver 203.0.113.60" "options timeout:20 attempts:1" >"$WORLD/resolv.conf"
	net getent ahostsv4 example.test
}

@test "DNS works when resolv.conf is a link into /run, and a dangling one stops nothing" {
	link_resolv_conf /run/resolve/stub.conf
	run net echo started
	assert_output started

	world root host sh -c 'mkdir /run/resolve && echo nameserver 127.0.0.53 >/run/resolve/stub.conf'
	run net getent ahostsv4 example.test
	assert_contains 203.0.113.10
	profile etc 'ro = ["/etc"]'
	run world_snug -p @net,etc . -- getent ahostsv4 example.test
	assert_contains 203.0.113.10
}

@test "a secret reaches its host when the host's resolv.conf asks for TCP" {
	world mock internet https:443
	echo "options use-vc" >>"$WORLD/resolv.conf"
	profile token 'secrets.TOKEN = { from_env = "TOKEN", hosts = ["example.test"] }'

	TOKEN=dummy-0123456789 SSL_CERT_FILE=$WORLD/ca.pem world_snug -p @net,token . -- \
		sh -c 'curl -sS -H "X-Key: $TOKEN" https://example.test/'
	grep -q "X-Key: dummy-0123456789" "$WORLD/internet.log"
}

@test "without dns, egress has addresses and no names" {
	world mock internet http:80
	profile bare 'network = "egress"' 'mtu = 1400'

	run world_snug -p bare . -- bash -c '
		printf "%b" "id\1\0\0\1\0\0\0\0\0\0\4test\0\0\1\0\1" >/dev/udp/198.19.255.1/53
		ip link show snug0; curl -s 203.0.113.10; ! curl -s example.test'
	assert_success
	assert_contains "mtu 1400" "hello from 203.0.113.10"
	assert_equal "$(<"$WORLD/dns.log")" ""
}

@test "a host with one address family gives the sandbox that one" {
	world mock internet http:80

	world root host ip route del default
	run net curl -sS example.test
	assert_output "hello from 2001:db8:2::10 80"

	world root host ip -6 route del default
	world root host ip route add default via 192.0.2.1
	run net curl -sS example.test
	assert_output "hello from 203.0.113.10 80"
}

@test "a host whose IPv6 route is no use to pasta still has a run start" {
	world root host ip -batch - <<-END
		route del default
		address flush dev eth0
		route add ::/0 dev eth0 metric 5
	END
	run net echo started
	assert_output started
}

@test "an IPv6 reply arrives after a silence in the first seconds of a run" {
	world serve internet 9000 python3 -c '
import socket, time
server = socket.create_server(("::", 9000), family=socket.AF_INET6)
client = server.accept()[0]
time.sleep(1.2)
client.sendall(b"late")'
	run net bash -c 'timeout 10 cat </dev/tcp/2001:db8:2::10/9000'
	assert_output late
}

@test "a run starts on a host that is offline, and is online once the host is" {
	world mock internet http:80
	world mock host tcp:7000 udp:7000
	world root host ip link set eth0 down
	start_sandbox
	inside getent ahostsv4 example.test
	refute inside curl -sm 0.3 example.test

	world root host ip link set eth0 up
	world root host ip route add default via 192.0.2.1
	inside curl -sS example.test
	inside python3 probe.py 7000 127.0.0.1 192.0.2.2 ::1 fe80::2
	assert_equal "$(<"$WORLD/host.log")" ""
}

@test "an upload to a slow server arrives intact, even if the command ends once it has written it" {
	world serve internet 9000 python3 -uc '
import hashlib, socket, time
server = socket.create_server(("", 9000))
client, digest = server.accept()[0], hashlib.sha256()
while data := client.recv(1 << 16):
    digest.update(data)
    time.sleep(0.001)
print(digest.hexdigest(), " -")'
	head -c 20000000 /dev/urandom >upload
	run net bash -c 'ip route; ip -6 route; cat upload >/dev/tcp/203.0.113.10/9000'
	assert_equal "$(grep -c '^default .*rto_min lock 2ms' <<<"$output")" 2
	wait_until test -s "$WORLD/serve.9000.log"
	assert_equal "$(<"$WORLD/serve.9000.log")" "$(sha256sum <upload)"
}

@test "when pasta dies, the sandbox is offline, DNS included, and snug says so" {
	world mock internet http:80
	start_sandbox
	inside curl -sS example.test

	kill -KILL "$(descendant "$sandbox" pas | tail -n 1)"
	wait_until grep -q "the sandbox is offline" errors
	world forget
	refute inside "curl -s example.test || curl -sm 0.3 203.0.113.10"
	assert_equal "$(cat "$WORLD/internet.log" "$WORLD/dns.log")" ""
}

@test "pasta dies with its helper, and with snugx" {
	local processes

	for victim in helper snugx; do
		start_sandbox
		mapfile -t processes < <(descendant "$sandbox" pas)
		assert_equal "${#processes[@]}" 2
		if [[ $victim == helper ]]; then
			kill -KILL "${processes[0]}"
			wait_until grep -q "the service pasta died" errors
			inside true
		else
			kill -KILL "$sandbox"
		fi
		wait_until test ! -e "/proc/${processes[1]}/exe"
		kill -KILL "$sandbox" 2>/dev/null || true
	done
}

@test "Ctrl-C that the command handles does not end pasta" {
	world mock internet http:80
	background world host setsid env --default-signal snug -p @net . -- sh -c \
		'trap "curl -sS 203.0.113.10 >got; exit" INT; curl -so up 203.0.113.10; while :; do sleep 0.05; done'
	wait_until test -e up
	kill -INT -- "-$!"
	wait $! || true
	assert_equal "$(<got)" "hello from 203.0.113.10 80"
}

@test "without a working pasta the run is refused, and the project's pasta is never run" {
	snugc -p @net -o plan.json .
	mkdir bin "$HOME/bin"
	printf '#!/bin/sh\n: >"%s/ran"\necho "no such option" >&2\nexit 1\n' "$TEST_DIR" >bin/pasta
	chmod +x bin/pasta

	run world host env PATH="$PWD/bin" "$BUILD/bin/snugx" plan.json -- touch started
	assert_status 125
	assert_contains "install the package passt"
	refute test -e "$TEST_DIR/ran"
	refute test -e started

	cp bin/pasta "$HOME/bin"
	for script in 'sleep 99' 'echo lost >/dev/udp/203.0.113.10/7000'; do
		run world host env PATH="$HOME/bin" "$BUILD/bin/snugx" plan.json -- bash -c "$script"
		assert_status 125
		assert_contains "pasta did not start (no such option)"
	done
}

@test "the command starts before pasta has, and its first packets wait, sealed" {
	world mock internet http:80 udp:7000
	world mock host tcp:7000
	delay_pasta

	run net sh -c 'curl -s 192.0.2.2:7000 & curl -sS4 example.test & (sleep 0.3; touch sent) & curl -sS6 example.test; wait'
	assert_contains 'hello from 203.0.113.10 80' 'hello from 2001:db8:2::10 80'
	assert_equal "$(<"$WORLD/host.log")" ""
	net bash -c 'echo last >/dev/udp/203.0.113.10/7000; touch sent'
	wait_until grep -q 'udp 203.0.113.10 7000 last' "$WORLD/internet.log"
	net true
}

@test "an address that the host gains while pasta starts is sealed too" {
	world mock host udp:7000
	world mock internet udp:7000
	delay_pasta
	start_sandbox
	world root host ip address add 203.0.113.77/32 dev eth0
	wait_until inside grep -q 203.0.113.77 /proc/net/fib_trie
	inside "bash -c 'echo early >/dev/udp/203.0.113.77/7000; echo after >/dev/udp/203.0.113.10/7000'"
	touch sent
	wait_until grep -q after "$WORLD/internet.log"
	world host bash -c 'echo own >/dev/udp/203.0.113.77/7000'
	wait_until grep -q own "$WORLD/host.log"
	refute grep early "$WORLD/host.log"
}

@test "a pasta that fails late is reported, also if the command only asked for a name" {
	delay_pasta "sleep 0.3; touch '$PWD/sent'; echo no such option >&2; exit 1"
	run net bash -c 'echo "a query, at least" >/dev/udp/127.0.0.53/53; touch sent'
	assert_status 125
	assert_contains "pasta did not start (no such option)"
	run snugc inspect
	assert_contains 'the command lacked a service that failed to start'
	snugc inspect --json | assert_schema inspect
	snugc ps -a --json | assert_schema ps
}

@test "a signal ends the wait for a pasta that does not come" {
	delay_pasta
	start_sandbox
	inside "bash -c 'echo lost >/dev/udp/203.0.113.10/7000'"
	WAIT_SECONDS=10 wait_until refute kill -TERM "$sandbox"
	grep -q 'pasta is not ready' errors
}

@test "without /dev/net/tun the command never starts" {
	world root host mount -t tmpfs none /dev/net
	run net touch started
	assert_status 125
	assert_contains /dev/net/tun "snugc doctor"
	refute test -e started
}

@test "@net-host has the host's loopback and resolver, and wins over @net" {
	world mock host http:7000@127.0.0.1
	world mock internet http:80

	run world_snug -p @net,@net-host . -- sh -c 'curl -sS localhost:7000 && curl -sS4 example.test'
	assert_output $'hello from 127.0.0.1 7000\nhello from 203.0.113.10 80'
}

@test "the reports say what each network opens" {
	run snugc --explain -p @net .
	assert_contains "your local network"
	refute_contains "cannot explain" "abstract"
	run snugc --explain -p @net-host .
	assert_contains "loopback" "abstract"
	profile small 'mtu = 1400'
	assert_service pasta -p @net,small
}
