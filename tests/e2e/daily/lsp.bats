#!/usr/bin/env bats
# snug --lsp, with cat and sh for servers. tests/editors has a real one.
# shellcheck disable=SC2016
load ../lib/common

message() {
	printf 'Content-Length: %d\r\n\r\n%s' "$(printf %s "$1" | wc -c)" "$1"
}

# session ID: only the requests' own processId is ID.
session() {
	message '{"method":"early","params":{"processId":5}}'
	message '{"params": {"a":["}\"\\",{"processId":6}], "é":1.50e3, "processId" : '"$1"' },"method":"initialize"}'
	message '{"method":"note","params":{"method":"initialize","processId":7}}'
	message '{"method":"initialize","params":{"processId":'"$1"'}}'
	printf 'Content-Length: 50\r\n\r\n{"cut'
}

@test "--lsp clears the editor's id, and passes every other byte" {
	local id

	for id in 7 1234567 null; do
		session "$id" | snug -- cat | cmp - <(session "$id")
		session "$id" | snug --lsp -- cat | cmp - <(session null)
	done
}

@test "--lsp passes large messages, and other headers" {
	large() {
		printf 'Content-Length: 70000000\r\n\r\n' && head -c 70000000 /dev/zero
		printf 'content-length:%d\r\nContent-Type: a\r\n\r\n' $((5000054 + ${#1}))
		printf '{"method":"initialize","x":"%5000000s","params":{"processId":%s}}' '' "$1"
		message '{}'
	}
	large 123456 | snug --lsp -- cat | cmp - <(large null)
}

@test "--lsp hands on each message when it is whole, and lines of another protocol at once" {
	local text reply

	mkfifo "$TEST_DIR"/{in,out}
	for text in "$(message '{"a":1}')" '{"jsonrpc":"2.0"}'; do
		background sh -c 'exec snug --lsp -- cat <"$0/in" >"$0/out"' "$TEST_DIR"
		exec 7>"$TEST_DIR/in" 8<"$TEST_DIR/out"
		printf %s "$text" | dd bs=1 status=none >&7
		IFS= read -r -N "${#text}" -u 8 reply
		assert_equal "$reply" "$text"
		exec 7>&- 8<&-
		wait $!
	done
}

@test "--lsp drops the options that name the editor's process, and no other" {
	run snug --lsp -- printf '[%s]' --clientProcessId=42 a --clientProcessId 42 '' --hostPID 7 \
		--clientProcessIdent=1 --clientProcessId --stdio </dev/null
	assert_output '[a][][--clientProcessIdent=1][--clientProcessId][--stdio]'
}

@test "under --lsp the server has its own status, and the plan and descriptors of any command" {
	local look='ls /proc/$$/fd; cat /snug/plan.json /proc/$$/task/$$/children; exec grep "^Sig[BI]" /proc/self/status'

	run snug --lsp -- sh -c 'exit 37' </dev/null
	assert_status 37
	run snug --lsp -- sh -c 'kill -ABRT $$' </dev/null
	assert_status 134
	assert_equal "$(snug --lsp -- sh -c "$look" </dev/null | sed 's/}[0-9]* S/}S/')" \
		"$(snug -- sh -c "$look" </dev/null | sed 's/}[0-9]* S/}S/')"
	run -127 snug --lsp -- absent-server </dev/null
	assert_contains 'snugc why --command absent-server'
}

@test "a server that reads nothing and ignores TERM ends when the editor goes away" {
	mkfifo "$TEST_DIR"/{in,out}
	background sh -c 'exec snug --lsp -- sh -c "trap \"\" TERM; echo up; sleep infinity" <"$0/in" >"$0/out"' "$TEST_DIR"
	exec 7>"$TEST_DIR/in" 8<"$TEST_DIR/out"
	read -r -u 8 _
	head -c 100000 /dev/zero >&7
	kill -0 $!
	exec 7>&- 8<&-
	wait_until test ! -e /proc/$!/exe
}

@test "command patterns judge the server, and not the filter" {
	profile rules "commands.deny = ['^cat -u', 'lsp']"
	snug -p rules --lsp -- cat </dev/null
	run snug -p rules --lsp -- cat -u </dev/null
	assert_status 125
	assert_contains '`cat -u` is refused'
}

@test "--lsp says when the server is another program than the host's" {
	local selected

	mkdir "$HOME/bin" && cp /bin/true "$HOME/bin/cat"
	for selected in @sys @python; do
		PATH=$HOME/bin:$PATH run snug -p "$selected" --lsp -- cat </dev/null
		assert_contains "cat is /usr/bin/cat inside, and $HOME/bin/cat on the host"
	done
}

@test "--lsp needs a run and a command" {
	run snug --lsp
	assert_status 64
	run snugc --lsp -- cat
	assert_status 64
	assert_contains 'snug --lsp -- SERVER'
}

@test "another program cannot pass for the filter, and so escape the command patterns" {
	local program

	printf '#!/bin/sh\necho ran\n' >denied && chmod +x denied
	profile rules "commands.deny = ['^(denied|0) ']"
	snugc -o "$TEST_DIR/free.json" .
	snugc -p rules -o "$TEST_DIR/rules.json" .
	for program in /proc/self/fd/{../cwd/denied,0}; do
		run snugx "$TEST_DIR/free.json" -- "$program" --lsp true <denied
		assert_output ran
		run snugx "$TEST_DIR/rules.json" -- "$program" --lsp true <denied
		assert_status 125
		assert_contains 'is refused'
	done
}
