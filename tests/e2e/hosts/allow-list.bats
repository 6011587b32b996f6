#!/usr/bin/env bats
# allow_hosts and deny_hosts, on the wire.

load ../lib/common
load ../lib/world
load ../lib/gateway

@test "a listed name is reached over HTTP, TLS and a plain socket, and the run is silent" {
	allow a.test a.test:7000
	run listed bash -c "$TALK"'; curl -sS http://a.test/; curl -sS --cacert ca.pem https://A.test./
		talk a.test 7000; env | grep -i proxy; true'
	assert_output "hello from 203.0.113.10 80
hello from 203.0.113.10 443
hello from 203.0.113.10 7000"
}

@test "an unlisted name reaches neither a server nor the host's resolver" {
	allow a.test
	run listed sh -c 'for h in a.test xa.test www.a.test b.test; do curl -s "http://$h/"; done'
	logged dns "A a.test"
	not_logged dns xa.test www.a.test b.test
	assert_equal "$(grep -c ^tcp "$WORLD/internet.log")" 1
	assert_contains 'refused xa.test: no profile allows it' \
		'allow_hosts = ["xa.test", "www.a.test", "b.test"]'
}

@test "an empty list allows nothing, and says what was tried" {
	allow
	run listed sh -c 'curl -s http://a.test/ || curl -s http://203.0.113.10/'
	assert_status 7
	assert_contains 'allow_hosts = ["a.test"]'
	nothing_logged internet
	nothing_logged dns
}

@test "a wildcard covers any depth, and not the name itself" {
	allow '*.a.test'
	run listed sh -c 'for h in x.a.test x.y.a.test a.test xa.test; do curl -s "http://$h/"; done'
	logged internet "GET / x.a.test" "GET / x.y.a.test"
	not_logged internet 203.0.113.10 203.0.113.12
}

@test "only the listed ports are open" {
	allow a.test:7000 b.test
	run listed bash -c "$TALK"'; talk a.test 7000; talk a.test 7001; talk b.test 7000
		talk b.test 22; curl -s http://a.test/'
	assert_equal "$(<"$WORLD/internet.log")" "tcp 203.0.113.10 7000"
	assert_contains "snug: refused a.test:80" '"a.test:7001"' '"b.test:7000"' '"b.test:22"' '"a.test:80"'
}

@test "a closed port is reported for a listed address too, and not for the sandbox's own" {
	profile list 'allow_hosts = ["a.test", "203.0.113.11:7000", "127.0.0.1:7000"]' \
		'deny_hosts = ["a.test:7001"]'
	run listed bash -c "$TALK"'; talk 127.0.0.1 7001; talk 198.19.0.1 7001; talk 198.19.9.9 7001
		talk a.test 7001; talk 203.0.113.11 7001'
	assert_contains "refused a.test:7001: it is in deny_hosts" 'allow_hosts = ["203.0.113.11:7001"]'
	nothing_logged internet
}

@test "deny wins over allow: by name, by port and by address" {
	world name moved.a.test 203.0.113.66
	profile list 'allow_hosts = ["*.a.test", "*.a.test:7000", "no.a.test"]' \
		'deny_hosts = ["no.a.test", "half.a.test:80", "203.0.113.66"]'
	run listed bash -c "$TALK"'; talk half.a.test 7000; talk no.a.test 7000
		for h in no half moved; do curl -s "http://$h.a.test/"; done'
	assert_equal "$(<"$WORLD/internet.log")" "tcp 203.0.113.13 7000"
	not_logged dns no.a.test
	assert_contains "refused no.a.test: it is in deny_hosts" "half.a.test:80: it is in deny_hosts" \
		"203.0.113.66, is in deny_hosts"
	refute_contains "to allow them"
}

@test "a name may not lead to loopback, a private address or the host, unless that is listed" {
	local -A places=([loop]=127.0.0.1 [loop6]=::1 [zero]=0.0.0.0 [mapped]=::ffff:127.0.0.1
		[own]=192.0.2.3 [own6]=2001:db8:1::2 [private]=10.0.0.5 [link]=fe80::2)

	for name in "${!places[@]}"; do world name "$name.in.test" "${places[$name]}"; done
	allow '*.in.test:7000'
	run listed bash -c "$TALK"'; for h; do talk "$h.in.test" 7000; done' - "${!places[@]}"
	assert_contains "127.0.0.1, a loopback address" "this machine's own" 'add "10.0.0.5:7000"' \
		"a link-local" 'or run: snugc grant host 10.0.0.5:7000'
	nothing_logged host
	nothing_logged internet

	allow '*.in.test:7000' 127.0.0.1:7000 10.0.0.5:7000 192.0.2.3:7000
	run listed bash -c "$TALK"'; for h in loop own private own6; do talk "$h.in.test" 7000; done'
	assert_equal "$(<"$WORLD/host.log")" $'tcp 127.0.0.1 7000\ntcp 192.0.2.3 7000'
	logged internet "tcp 10.0.0.5 7000"
}

@test "a name is resolved once, and only its addresses that pass are dialled" {
	world name mixed.test 127.0.0.1 203.0.113.10
	allow mixed.test:7000
	run talk mixed.test 7000
	assert_output "hello from 203.0.113.10 7000"
	assert_equal "$(grep -c '^A mixed.test' "$WORLD/dns.log")" 1
	nothing_logged host
}

@test "an address that the host gains during the run is refused from then on" {
	world name late.test 203.0.113.77
	allow late.test:7000
	mkfifo step
	background listed bash -c "$TALK"'; talk late.test 7000; read -r <step; talk late.test 7000' &>out
	wait_until grep -q hello out
	world root host ip address add 203.0.113.77/32 dev eth0
	echo >step
	wait $! || true
	grep -q "this machine's own" out
	nothing_logged host
}

@test "an address that only a route makes the host's own is refused" {
	world name routed.test 198.51.100.7
	world name routed6.test 2001:db8:9::7
	world root host ip address add 198.51.100.1/24 dev lo
	world root host ip route add local 2001:db8:9::/64 dev lo
	allow routed.test:7000 routed6.test:7000
	run listed bash -c "$TALK"'; talk routed.test 7000; talk routed6.test 7000'
	nothing_logged host
	assert_contains "198.51.100.7, this machine's own" "2001:db8:9::7, this machine's own"

	allow routed.test:7000 198.51.100.7:7000
	run talk routed.test 7000
	assert_output "hello from 198.51.100.7 7000"
}

@test "an address that is denied, or the host's own, is refused in its NAT64 form too" {
	world root internet ip route add local 64:ff9b::/96 dev lo
	world name open.in.test 64:ff9b::cb00:7143
	world name denied.in.test 64:ff9b::cb00:7142
	world name own.in.test 64:ff9b::c000:203
	world name literal.in.test 64:ff9b::cb00:7144
	profile list 'allow_hosts = ["*.in.test:7000"]' 'deny_hosts = ["203.0.113.66", "[64:ff9b::cb00:7144]"]'
	run listed bash -c "$TALK"'; for h in open denied own literal; do talk "$h.in.test" 7000; done'
	assert_equal "$(<"$WORLD/internet.log")" "tcp 64:ff9b::cb00:7143 7000"
	assert_contains "is in deny_hosts" "this machine's own"
}

@test "a listed address is reached as it is, in both families, and its neighbour is not" {
	allow 203.0.113.10 '[2001:db8:2::10]:7000'
	run listed bash -c "$TALK"'; curl -sS --cacert ca.pem https://203.0.113.10/
		talk 2001:db8:2::10 7000; talk 2001:db8:2::11 7000; curl -s http://203.0.113.11/'
	assert_contains "hello from 203.0.113.10 443" "hello from 2001:db8:2::10 7000"
	not_logged internet 203.0.113.11 ::11
}

@test "a name with only IPv6, or whose first address never answers, is reached" {
	world name six.test 2001:db8:2::10
	world name slow.test 192.0.2.99 203.0.113.10
	allow six.test slow.test
	run listed curl -sS http://six.test/ http://slow.test/
	assert_output $'hello from 2001:db8:2::10 80\nhello from 203.0.113.10 80'
}

@test "the name in a TLS hello must be the one that was dialled" {
	allow a.test a.test:8443 b.test
	for port in 443 8443; do
		run listed curl -sS --cacert ca.pem --connect-to ::a.test: "https://a.test:$port/"
		assert_success
		run listed curl -sS --cacert ca.pem --connect-to ::a.test: "https://b.test:$port/"
		assert_contains "refused a.test:$port: its TLS hello is for b.test"
	done
	run listed curl -sSk --connect-to ::a.test: https://203.0.113.10/
	assert_contains "names no server"
	assert_equal "$(grep ^tls "$WORLD/internet.log" | cut -d ' ' -f 4 | uniq)" a.test
}

@test "every request on a plain HTTP connection must have that Host" {
	allow a.test a.test:8080
	for port in 80 8080; do
		run listed curl -s "http://a.test:$port/one" --next -s -H 'Host: b.test' "http://a.test:$port/two"
		assert_contains "hello from 203.0.113.10 $port" 'its Host header is for "b.test"'
	done
	run talk a.test 80 'GET http://b.test/two HTTP/1.1\r\nHost: a.test\r\n\r\n'
	assert_contains "400"
	run talk a.test 80 'GET /two HTTP/1.1\r\nHost: a.test\r\nHost: b.test\r\n\r\n'
	assert_contains "400"
	listed curl -s --http2 http://a.test/h2c
	logged internet /h2c
	not_logged internet /two "header Upgrade"
	talk a.test 80 'GET / HTTP/1.1\r\nHost: a.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nUpgrade: h2c\r\n\r\n'
	logged internet "header Upgrade: websocket"
	not_logged internet "Upgrade: h2c"
}

@test "on port 80, bytes that cannot be checked are not sent" {
	allow a.test
	run talk a.test 80 'GET /odd http/1.1\r\nHost: b.test\r\n\r\n'
	assert_contains "must speak TLS or HTTP"
	not_logged internet /odd
}

@test "a name that holds NUL or a dot is refused, and damaged questions stop nothing" {
	allow a.test '*.a.test'
	cat >ask.py <<-'END'
		import socket
		server = socket.socket(type=socket.SOCK_DGRAM)
		server.connect((open("/etc/resolv.conf").read().split()[1], 53))
		head = b"id\1\0\0\1" + bytes(6)
		for damaged in b"", head, head + b"\xc0\x0c\0\1\0\1", bytes(60000):
		    server.send(damaged)
		for name in b"\1a\4test", b"\1a\7test\0xx", b"\2x\0\1a\4test", b"\6a.test":
		    server.send(head + name + b"\0\0\1\0\1")
		    print(server.recv(512)[3] & 15)
	END
	run listed python3 ask.py
	assert_output $'0\n3\n3\n3'
	nothing_logged dns
}

@test "uploads and downloads arrive whole" {
	head -c 20M /dev/urandom >big
	cp big "$WORLD/www/big"
	allow a.test
	listed sh -ec 'curl -sS http://a.test/big | cmp - big
		curl -sS --cacert ca.pem https://a.test/big | cmp - big
		curl -sS -T big http://a.test/sized; curl -sS -T - http://a.test/chunked <big'
	assert_equal "$(grep -ac "^body $((20 << 20)) " "$WORLD/internet.log")" 2
}

@test "more names than the table or the descriptors hold go on working" {
	allow '*.a.test'
	ulimit -n 1024
	run listed python3 -c 'import socket, urllib.request
print(len({socket.gethostbyname(f"n{i}.a.test") for i in range(1500)}))
print(urllib.request.urlopen("http://n0.a.test/").status)'
	assert_output $'1500\n200'
}

@test "many connections to a name that does not resolve hold up no other" {
	world name silent.test silent
	allow silent.test:7000 a.test:7000
	RES_OPTIONS="timeout:30 attempts:5" run listed timeout 20 python3 -c 'from socket import *
held = [create_connection(("silent.test", 7000)) for _ in range(100)]
print(create_connection(("a.test", 7000)).makefile().readline().strip())'
	assert_output "hello from 203.0.113.10 7000"
}

@test "a sandbox that uses up the gateway's descriptors is served again once it lets go" {
	allow a.test
	ulimit -n 200
	run listed python3 -c 'import socket, urllib.request
address = socket.gethostbyname("a.test")
held = [socket.create_connection((address, 80)) for _ in range(190)]
socket.gethostbyname("a.test")
for one in held:
    one.close()
for _ in range(1000):
    try:
        exit(print("status", urllib.request.urlopen("http://a.test/").status))
    except OSError:
        pass'
	assert_contains "status 200"
}

@test "what the command sent as it exited arrives whole" {
	world serve internet 7011 python3 -c 'import socket, time
client, count = socket.create_server(("", 7011)).accept()[0], 0
while data := client.recv(65536):
    count += len(data)
    time.sleep(.012)
print("got", count, flush=True)'
	allow a.test:7011
	run listed bash -c 'head -c 12000000 /dev/zero >/dev/tcp/a.test/7011'
	assert_output ""
	wait_until grep -q got "$WORLD/serve.7011.log"
	logged serve.7011 "got 12000000"
}

@test "a list works with all of /etc granted, and where resolv.conf is a link" {
	world_start
	world name a.test 203.0.113.10
	world mock internet http:80
	mkdir "$WORLD/etc" "$WORLD/run"
	cp -P /etc/{passwd,group,ld.so.cache} "$WORLD/nsswitch.conf" "$WORLD/etc"
	cp "$WORLD/resolv.conf" "$WORLD/run"
	allow a.test
	profile etc 'ro = ["/etc"]'
	run world host snug -p list,etc . -- curl -sS http://a.test/
	assert_output "hello from 203.0.113.10 80"

	ln -s /run/resolv.conf "$WORLD/etc/resolv.conf"
	world root host sh -ec 'mount --bind "$WORLD/run" /run; mount --bind "$WORLD/etc" /etc'
	for profiles in list list,etc; do
		run world host snug -p "$profiles" . -- curl -sS http://a.test/
		assert_output "hello from 203.0.113.10 80"
	done
}

@test "a listed port stays free for the sandbox's own server and for host_ports" {
	profile list 'allow_hosts = ["a.test:7000", "a.test:7001"]' 'host_ports = [7000]'
	run listed bash -c "$TALK"'; talk a.test 7000; talk localhost 7000
		python3 -c "import socket; socket.create_server((\"127.0.0.1\", 7001))"'
	assert_output $'hello from 203.0.113.10 7000\nhello from 127.0.0.1 7000'
}

@test "a listed name that cannot be reached is explained" {
	allow gone.test a.test:7002
	run listed bash -c "$TALK"'; curl -s http://gone.test/; talk a.test 7002'
	assert_contains "snug: could not reach gone.test:80" "a.test:7002: Connection refused"
}

@test "the host's proxy is used, after the same checks" {
	world name proxy.test 10.0.0.5
	world name loop.test 127.0.0.1
	world serve internet 3128 python3 "$ROOT/tests/e2e/lib/proxy.py" 3128
	allow a.test b.test blocked.test loop.test only-outside.test
	https_proxy=http://me:p%40ss@proxy.test:3128/ http_proxy=proxy.test:3128 no_proxy=.b.test \
		run listed sh -c 'for h in a b only-outside blocked loop xa; do
			curl -s --cacert ca.pem "https://$h.test/"; done; curl -s http://a.test/plain; env'
	logged internet "tls 203.0.113.99 443 a.test" "tls 203.0.113.11 443 b.test" \
		"tls 203.0.113.99 443 only-outside.test"
	logged serve.3128 "Proxy-Authorization: Basic $(printf me:p@ss | base64)" \
		"GET http://a.test:80/plain"
	not_logged serve.3128 b.test loop.test xa.test
	assert_contains "proxy.test:3128: it answered 403" proxied
	refute_contains p%40ss

	# A proxy answers TRACE with the request as it came, password and all.
	http_proxy=me:hush@proxy.test:3128 run listed curl -s -X TRACE -H "Max-Forwards: 0" http://a.test/
	assert_contains "TRACE would"
	not_logged serve.3128 TRACE

	https_proxy=socks5://me:hush@proxy.test run listed true
	assert_status 125
	assert_contains https_proxy
	refute_contains hush
}

@test "plain HTTP goes to http_proxy on any port, though the request follows the connection" {
	world serve internet 3129 python3 "$ROOT/tests/e2e/lib/proxy.py" 3129
	allow a.test:8080 a.test:7000
	http_proxy=10.0.0.5:3129 run listed bash -c "$TALK"'; talk a.test 7000
		exec 8<>/dev/tcp/a.test/8080; read -rt 0.05 -u 8
		printf "GET /late HTTP/1.0\r\n\r\n" >&8; tail -n 1 <&8'
	assert_output $'hello from 203.0.113.10 7000\nproxied'
}

@test "when the gateway dies the sandbox is offline, and snug says so" {
	allow a.test
	mkfifo step
	background world host snug -p list . -- sh -c \
		'curl -s http://a.test/; read -r _ <step; curl -s http://a.test/after' &>out
	wait_until grep -q hello out
	kill -KILL "$(pgrep -P $! -x gateway)"
	wait_until grep -q "gateway died" out
	echo >step
	wait $! || true
	not_logged internet /after
}

@test "the gateway's processes are confined, and end with a killed run" {
	allow a.test
	background world host snug -p list . -- sh -c 'touch started; sleep 99'
	wait_until test -e started
	gateway=$(pgrep -P $! -x gateway)
	for pid in "$gateway" $(pgrep -P "$gateway"); do
		grep -q '^Seccomp:.2' "/proc/$pid/status"
		grep -q '^CapEff:.0*$' "/proc/$pid/status"
		pids+=("$pid")
	done
	assert_equal ${#pids[@]} 3
	kill -KILL $!
	for pid in "${pids[@]}"; do
		wait_until sh -c "! grep -qs '^State:.[^Z]' /proc/$pid/status"
	done
}
