#!/usr/bin/env bats
# A company's proxy under @net and @net-host. allow-list.bats has it under a list of hosts.

load ../lib/common
load ../lib/world
load ../lib/gateway
load ../lib/trust

LOGIN="Proxy-Authorization: Basic $(printf me:hush@1 | base64)"

# proxy SIDE PORT: starts one, which leads every name to 203.0.113.99.
proxy() {
	company
	export SSL_CERT_FILE=~/corp.pem
	world serve "$1" "$2" python3 "$ROOT/tests/e2e/lib/proxy.py" "$2"
}

@test "@net logs in to a proxy on the host's loopback, and the login stays out" {
	need_pasta
	proxy host 3140
	https_proxy=http://me:hush%401@127.0.0.1:3140 http_proxy=me:hush%401@127.0.0.1:3140 \
		no_proxy=b.test run within @net sh -c 'curl -sS https://a.test/ https://b.test/ \
			https://only-outside.test:8443/ "http://a.test?q" http://xa.test:8080/two; env'
	assert_contains "203.0.113.99 443" "203.0.113.11 443" "203.0.113.99 8443" proxiedproxied
	refute_contains hush HTTPS_PROXY
	logged serve.3140 "CONNECT a.test:443" "GET http://a.test:80/?q" "GET http://xa.test:8080/two"
	assert_equal "$(grep -c "$LOGIN" "$WORLD/serve.3140.log")" 4
	not_logged serve.3140 b.test
}

@test "under @net, what does not use the proxy on the host does not inside" {
	need_pasta
	proxy internet 3141
	HTTP_PROXY=10.0.0.5:3141 ALL_PROXY=10.0.0.5:3141 run within @net bash -c "$TALK"'
		talk a.test 7000; curl -s http://localhost:1/; echo $?; curl -s https://b.test/'
	assert_output $'hello from 203.0.113.10 7000\n7\nhello from 203.0.113.99 443'
	http_proxy=10.0.0.5:3141 run within @net sh -c \
		'curl -s https://a.test/; curl -s -x "$http_proxy" https://a.test/'
	assert_output $'hello from 203.0.113.10 443\nhello from 203.0.113.99 443'
}

@test "the proxy is no way from @net to the host itself" {
	need_pasta
	proxy host 3142
	world name loop.test 127.0.0.1
	http_proxy=127.0.0.1:3142 https_proxy=127.0.0.1:3142 run within @net sh -c '
		for to in a.test 127.0.0.1 loop.test 192.0.2.2; do
			curl -s --noproxy "" "http://$to:8080/"; curl -s --noproxy "" -p "http://$to:8080/"
		done; curl -s -H "Host: loop.test" http://a.test/; curl -s -w "%{http_code}" "$http_proxy"'
	logged serve.3142 "GET http://a.test:8080/"
	not_logged serve.3142 127.0.0.1 loop.test 192.0.2.2
	assert_contains "which @net does not reach" 'its Host header is for "loop.test"'
	nothing_logged host
}

@test "a secret is put into a request that comes by the proxy" {
	need_pasta
	proxy host 3143
	https_proxy=me:hush%401@localhost:3143 within @net,token sh -c \
		'curl -sS -H "X-Key: $TOKEN" https://a.test/ https://b.test/'
	logged serve.3143 "CONNECT a.test:443" "CONNECT b.test:443" "$LOGIN"
	logged internet "X-Key: $REAL" "X-Key: snug-secret-TOKEN-placeholder"
}

@test "@net-host gets the proxy's address, and is told that the login stays out" {
	proxy host 3144
	https_proxy=http://127.0.0.1:3144 NO_PROXY=b.test run within @net-host \
		curl -sS https://a.test/ https://b.test/
	assert_output $'hello from 203.0.113.99 443\nhello from 203.0.113.11 443'
	https_proxy=http://me:hush@127.0.0.1:3144 run within @net-host printenv https_proxy
	assert_contains http://127.0.0.1:3144 "https_proxy goes in without its login" "under @net"
	refute_contains hush
}

@test "all_proxy serves a list, and a proxy that snug cannot speak to is not gone around" {
	need_pasta
	proxy internet 3145
	all_proxy=10.0.0.5:3145 run within list curl -sS https://a.test/ http://a.test/
	assert_output $'hello from 203.0.113.99 443\nproxied'
	for mode in list @net; do
		all_proxy=socks5://me:hush@10.0.0.5 run within "$mode" true
		assert_status 125
		assert_contains all_proxy @net-host
		refute_contains hush
		all_proxy=socks5://10.0.0.5 https_proxy=10.0.0.5:3145 within "$mode" curl -s https://a.test/
	done
}

@test "a profile that gives a proxy's variable has the last word" {
	need_pasta
	company
	profile direct 'environ.set.https_proxy = ""'
	HTTPS_PROXY=socks5://10.0.0.5 run within @net,direct curl -sS --cacert ca.pem https://a.test/
	assert_output "hello from 203.0.113.10 443"
}
