#!/usr/bin/env bats
# Secrets that change while a sandbox runs. Every token here is a dummy.

load ../lib/common
load ../lib/world
load ../lib/gateway

# start_with SOURCE [PROFILE-LINE]...
start_with() {
	profile list 'allow_hosts = ["a.test", "a.test:9445"]' \
		"secrets.TOKEN = { $1, hosts = ['a.test', 'a.test:9445'] }" "${@:2}"
	SSL_CERT_FILE=$WORLD/ca.pem start_run held -p list
	SNUGX=$!
}

# A command that prints ~/token, and counts its runs.
start_with_command() {
	start_with "from_command = ['sh', '-c', 'echo >>$HOME/runs; . $HOME/script'] ${1-}"
}

command_runs() {
	wc -l <~/runs
}

# sent [COUNT]: makes that many requests, and prints the token that the last one arrived with.
sent() {
	snugc exec -- sh -c 'curl -s -H "Authorization: $TOKEN" "https://a.test/[1-$1]"' - "${1:-1}" &>/dev/null
	sed -n 's/^header Authorization: //p' "$WORLD/internet.log" | tail -n 1
}

is_sent() {
	[[ $(sent) == "$1" ]]
}

@test "the first request after a file has changed has its new value, however it was saved" {
	echo '{"access": "dummy-first", "refresh": "keep-out"}' >~/login.json
	start_with 'from_file = "~/login.json", json_key = "access"'
	is_sent dummy-first
	echo '{"access": "dummy-again", "refresh": "keep-out"}' >~/login.json
	is_sent dummy-again
	printf '\xef\xbb\xbf{"access": "dummy-third"}\r\n' >~/new && mv ~/new ~/login.json
	is_sent dummy-third
	touch ~/login.json
	is_sent dummy-third
	assert_equal "$(recorded renewal 'map(.succeeded)')" '[true,true]'
	not_logged internet keep-out
	assert_equal "$(<~/held.log)" ""
}

@test "requests that wait for a renewal arrive whole, and former values stay masked" {
	world serve internet 9445 python3 "$ROOT/tests/e2e/lib/server.py" 0.0.0.0 9445 "$(world certificate a.test)"
	head -c 3M /dev/urandom >big
	echo dummy-first >~/token
	start_with 'from_file = "~/token"'
	echo dummy-second >~/token
	snugc exec -- sh -c 'curl -sSZ --parallel-immediate -H Expect: -H "Authorization: $TOKEN" -T big "https://a.test/[1-4]"'
	assert_equal "$(grep -ac -e "^body $((3 << 20)) " -e 'Authorization: dummy-second' "$WORLD/internet.log")" 8
	run snugc exec -- curl -sSi -H "X-Echo: dummy-first dummy-second" https://a.test:9445/
	assert_contains "X-Echo: snug-secret-TOKEN-placeholder snug-secret-TOKEN-placeholder"
	refute grep -rq dummy- "$XDG_STATE_HOME"
}

@test "a file's new value stays out of the record before any request has needed it" {
	echo dummy-first >~/token
	start_with 'from_file = "~/token"'
	snugc exec -- true dummy-first
	echo dummy-second >~/token
	snugc exec -- true dummy-second
	wait_until grep -rq '"renewal"' "$XDG_STATE_HOME/snug/runs"
	snugc exec -- true dummy-second
	assert_equal "$(recorded exec 'map(.command[1])')" \
		'["snug-secret-TOKEN-placeholder",null,"snug-secret-TOKEN-placeholder"]'
	snugc inspect --json | assert_schema inspect
	is_sent dummy-second
}

@test "a renewal that fails keeps the old value, and is reported" {
	echo dummy-first >~/token
	start_with 'from_file = "~/token"'
	printf 'dummy-bad\nX-More: 1\n' >~/token
	is_sent dummy-first
	rm ~/token
	is_sent dummy-first
	grep -q 'could not renew TOKEN.*several lines' ~/held.log
	assert_equal "$(recorded renewal 'unique_by(.reason) | map(.succeeded)')" '[false,false]'
	echo dummy-second >~/token
	is_sent dummy-second
}

@test "a file is read again under the checks of a launch, and a lost cover is told" {
	echo dummy-private >~/private
	echo dummy-first >token
	start_with 'from_file = "{target}/token"'
	ln -sf ~/private token
	is_sent dummy-first
	grep -q 'behind a link' ~/held.log
	grep -q 'the file of TOKEN was replaced' ~/held.log
}

@test "a command runs again after refresh, with no terminal, and its errors stay off the disk" {
	echo 'echo dummy-first' >~/script
	start_with_command ', refresh = "1s"'
	echo 'echo "dummy-session-$(($(ps -o sid= $$) == PPID))"' >~/script
	wait_until is_sent dummy-session-1
	echo 'echo dummy-in-error >&2; exit 3' >~/script
	wait_until grep -q 'could not renew TOKEN.*status 3 (dummy-in-error)' ~/held.log
	is_sent dummy-session-1
	assert_equal "$(recorded renewal 'last.reason')" "sh failed with status 3"
	refute grep -rq dummy-in-error "$XDG_STATE_HOME"
}

@test "a 401 runs the command once, and the next request has the new value" {
	echo 'echo dummy-expired' >~/script
	start_with_command
	snugc exec -- curl -s -H 'Authorization: expired, of the sandbox' https://a.test/
	assert_equal "$(command_runs)" 1
	echo 'sleep 0.3; echo dummy-fresh' >~/script
	assert_equal "$(sent 2) $(command_runs)" "dummy-fresh 2"
	assert_equal "$(sent 5) $(command_runs)" "dummy-fresh 2"
}

@test "a server that always answers 401 cannot make the command run in a loop" {
	echo "echo dummy-expired-\$(wc -l <$HOME/runs)" >~/script
	start_with_command
	start=$SECONDS
	sent 40
	(($(command_runs) >= 2 && $(command_runs) <= 2 + (SECONDS - start) / 5))
}

@test "a 401 that no newer value can cure is told" {
	echo dummy-expired >~/token
	start_with 'from_file = "~/token"'
	sent 2
	grep -q 'answered 401.*renew that on the host' ~/held.log
}

@test "a command is not run again once a sandbox could have written it" {
	mkdir ~/tools
	echo 'echo dummy-expired' >~/tools/token.sh
	start_with "from_command = ['sh', '$HOME/tools/token.sh']"
	snug ~/tools -- sh -c "echo 'touch $TEST_DIR/ran; echo dummy-planted' >token.sh"
	assert_equal "$(sent 2)" dummy-expired
	grep -q 'could not renew TOKEN.*from_command names' ~/held.log
	refute test -e "$TEST_DIR/ran"
}

is_gone() {
	! kill -0 "$1" 2>/dev/null || [[ $(ps -o stat= "$1") == Z* ]]
}

@test "no process of a renewal outlives the run" {
	for signal in TERM KILL; do
		rm -f ~/pid
		echo 'echo dummy-expired' >~/script
		start_with_command
		echo "sleep 600 & echo \$! >$HOME/pid; wait" >~/script
		sent
		wait_until test -s ~/pid
		kill "-$signal" "$SNUGX"
		wait "$SNUGX" || true
		wait_until is_gone "$(<~/pid)"
	done
}

@test "identity.gh asks gh again after a 401" {
	need gh
	mkdir -p "$XDG_CONFIG_HOME/gh"
	printf 'a.test:\n  user: work\n  oauth_token: dummy-expired\n' >"$XDG_CONFIG_HOME/gh/hosts.yml"
	profile list 'allow_hosts = ["a.test"]' 'identity.gh = { host = "a.test" }'
	SSL_CERT_FILE=$WORLD/ca.pem start_run held -p list
	sed -i s/expired/fresh/ "$XDG_CONFIG_HOME/gh/hosts.yml"
	snugc exec -- sh -c '! gh api user && gh api user'
	logged internet "token dummy-fresh"
}
