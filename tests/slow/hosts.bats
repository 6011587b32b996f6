#!/usr/bin/env bats
# Lists of hosts: what takes too long for `make test`.

load ../e2e/lib/common
load ../e2e/lib/world
load ../e2e/lib/gateway

@test "a JVM reaches a listed name, and no other" {
	need java
	cat >Get.java <<-'END'
		class Get {
			public static void main(String[] urls) throws Exception {
				for (String url : urls)
					java.net.URI.create(url).toURL().openStream().transferTo(System.out);
			}
		}
	END
	allow a.test
	run world host snug -p list . -- java Get.java http://a.test/ http://b.test/
	assert_contains "hello from 203.0.113.10 80" UnknownHostException
	not_logged internet 203.0.113.11
}

@test "1,000 connections are open at once" {
	allow a.test:7000
	assert_equal "$(echo_at_once 1000 a.test 7000)" 1000
}

@test "connections that were abandoned at a silent server make room for a new one" {
	world serve internet 7010 python3 -c 'import socket
server = socket.create_server(("", 7010), backlog=99)
kept = [server.accept() for _ in range(999)]'
	allow a.test a.test:7010 '*.a.test'
	ulimit -n 100
	run listed sh -c 'curl -s -m .02 "a.test:7010/[1-50]"; curl -sS -m 60 "http://{,1.,2.,3.,4.,5.,6.}a.test/"'
	assert_contains "hello from 203.0.113.10 80"
	assert_equal "$(grep -c 'hello from 203.0.113.13 80' <<<"$output")" 6
	refute_contains "Too many open files"
}

@test "more connections at once than there are descriptors wait their turn" {
	allow a.test
	ulimit -n 100
	run listed bash -c 'for _ in {1..80}; do exec {fd}<>/dev/tcp/a.test/80; all+=("$fd"); done
		for fd in "${all[@]}"; do printf "GET / HTTP/1.0\r\n\r\n" >&"$fd"; done
		for fd in "${all[@]}"; do cat <&"$fd"; exec {fd}>&-; done'
	assert_equal "$(grep -c 'hello from 203.0.113.10 80' <<<"$output")" 80
}
