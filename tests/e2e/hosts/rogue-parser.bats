#!/usr/bin/env bats
# What an attacker who controls the gateway's parser can do. Every token here is a dummy.

load ../lib/common
load ../lib/world
load ../lib/gateway

VALUE=dummy-0123456789-value
PLACEHOLDER=snug-secret-TOKEN-placeholder

compile() {
	need cc
	LIBRARY=$BATS_FILE_TMPDIR/rogue.so
	[[ -e $LIBRARY ]] ||
		cc -D_GNU_SOURCE -I "$ROOT" -shared -fPIC -o "$LIBRARY" "$ROOT/tests/e2e/lib/rogue-parser.c"
	profile list 'allow_hosts = ["*.test", "*.test:7000"]' 'deny_hosts = ["xa.test"]' \
		'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test"] }'
	snugc -p list -o plan.json .
	export REAL=$VALUE SSL_CERT_FILE=$WORLD/ca.pem
}

# Stdin has lines "ATTEMPT => RESULT". The command that follows has the stand-in try each.
expect_from() {
	local expected line

	expected=$(cat)
	ROGUE=$(awk -F ' => ' '{ print $1 }' <<<"$expected") run world host env LD_PRELOAD="$LIBRARY" "$@"
	while read -r line; do
		assert_contains "$line"
	done <<<"$expected"
}

expect_from_parser() {
	expect_from snugx plan.json -- true
}

@test "the parser has no file, variable, process or network of the host's" {
	compile
	echo private >~/file
	attempts=("open|$HOME/file" "stat|$HOME/file" 'inherited|40' 'getenv|REAL' 'signal|monitor')
	exec 40<~/file
	expect_from ROGUE_UNCONFINED=1 true < <(printf '%s => done\n' "${attempts[@]}" &&
		echo 'dial|127.0.0.1 => hello from 127.0.0.1 7000')
	world forget
	expect_from_parser < <(printf '%s => denied\n' "${attempts[@]}" 'redial|a.test:7000|127.0.0.1' &&
		echo 'dial|127.0.0.1 => denied')
	logged internet "tcp 203.0.113.10 7000"
	nothing_logged host
}

@test "the parser holds no channel of another child's" {
	compile
	need python3
	expect_from python3 -c 'import os, socket
os.dup2(socket.socketpair(type=socket.SOCK_SEQPACKET)[0].detach(), 50)
os.execvp("env", ["env", "ROGUE_UNCONFINED=1", "true"])' <<<'channel => done'
	expect_from_parser <<<'channel => denied'
}

@test "a proxy on the host opens no host that is not listed" {
	compile
	https_proxy=10.0.0.5:3128 no_proxy='*' expect_from_parser <<-'END'
		reach|a.test:7000 => hello from 203.0.113.10 7000
		reach|a.test:7001 => denied
		reach|203.0.113.11:7000 => denied
	END
}

@test "the monitor dials and signs only what the plan names" {
	compile
	world name loop.test 127.0.0.1
	expect_from_parser <<-'END'
		reach|a.test:7000 => hello from 203.0.113.10 7000
		reach|a.test:7001 => denied
		reach|xa.test:7000 => denied
		reach|203.0.113.11:7000 => denied
		reach|127.0.0.1:7000 => denied
		reach|loop.test:7000 => denied
		certify|a.test:443 => done
		certify|a.test:7000 => denied
		certify|b.test:443 => denied
	END
	assert_equal "$(<"$WORLD/internet.log")" "tcp 203.0.113.10 7000"
	nothing_logged host
}

@test "with @net the monitor dials only the hosts of secrets" {
	compile
	need_pasta
	profile net 'include = ["@net"]' 'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test"] }'
	snugc -p net -o plan.json .
	expect_from_parser <<-'END'
		reach|a.test:7000 => hello from 203.0.113.10 7000
		reach|b.test:7000 => denied
	END
}

@test "the sender takes only a well-formed request for the secret's own host" {
	compile
	key="X-Key|$PLACEHOLDER"
	expect_from_parser <<-END
		secret|a.test:443|GET|/good|Host|a.test|$key => HTTP/1.1 200
		secret|b.test:443|GET|/bad|Host|b.test|$key => denied
		secret|a.test:443|GET|/bad|Host|b.test|$key => HTTP/1.1 403
		secret|a.test:443|GET|/bad|Host|a.test|Host|b.test|$key => HTTP/1.1 400
		secret|a.test:443|GET|https://b.test/bad|Host|a.test|$key => HTTP/1.1 400
		secret|a.test:443|GET|/bad|Host|a.test|Content-Length|9|$key => HTTP/1.1 400
		secret|a.test:443|TRACE|/bad|Host|a.test|$key => HTTP/1.1 405
		secret-http|a.test:443|/bad => HTTP/1.1 431
	END
	logged internet /good
	not_logged internet /bad
	assert_equal "$(grep -ac "$VALUE" "$WORLD/internet.log")" 1
}

@test "the host's http_proxy is asked only for the host that was checked" {
	compile
	world serve internet 3128 python3 "$ROOT/tests/e2e/lib/proxy.py" 3128
	http_proxy=me:dummy@10.0.0.5:3128 expect_from_parser <<-'END'
		plain|a.test:80|GET|/good|Host|a.test => HTTP/1.1 200
		plain|xa.test:80|GET|/bad|Host|xa.test => denied
		plain|a.test:80|GET|http://xa.test/bad|Host|a.test => HTTP/1.1 400
		plain-http|a.test:80|http://xa.test/bad => HTTP/1.1 431
	END
	logged serve.3128 "GET http://a.test:80/good" "Basic $(printf me:dummy | base64)"
	not_logged serve.3128 /bad
}

@test "a parser that breaks the protocol is ended, and snug says so" {
	compile
	for line in '99|a.test:443' 'reach|*.test:443' 'reach|a.test'; do
		ROGUE=$line run world host env LD_PRELOAD="$LIBRARY" snugx plan.json -- true
		assert_contains "gateway-parser died or misbehaved"
	done
	nothing_logged internet
}

# holders TEXT: the names of those of the gateway's processes whose memory has it.
holders() {
	# shellcheck disable=SC2046 # a list of ids
	world root host python3 "$ROOT/tests/e2e/lib/holders.py" "$1" "$gateway" $(pgrep -P "$gateway")
}

@test "a secret is in the sender's memory alone, and the host's variables in nobody's" {
	compile
	world serve internet 3130 python3 "$ROOT/tests/e2e/lib/proxy.py" 3130
	OTHER=dummy-other-variable http_proxy=me:dummy-password@10.0.0.5:3130 \
		https_proxy=me:dummy-for-tunnels@10.0.0.5:3130 background \
		world host snugx plan.json -- sh -c \
		'curl -s -H "X-Key: $TOKEN" https://a.test/ http://a.test/; touch used; sleep 99'
	wait_until test -e used
	logged internet "X-Key: $VALUE"
	gateway=$(pgrep -P $! -x gateway)
	assert_equal "$(holders "$(printf me:dummy-password | base64)")" "gateway gateway-proxy"
	assert_equal "$(holders "$(printf me:dummy-for-tunnels | base64)")" gateway
	# The sanitizers' runtime keeps a copy of the environment, which has both of these.
	[[ -z $SANITIZE ]] || return 0
	assert_equal "$(holders "$VALUE")" gateway-sender
	assert_equal "$(holders dummy-other-variable)" ""
}
