#!/usr/bin/env bats
# ask_hosts and `snugc ask`.

load ../lib/common
load ../lib/world
load ../lib/gateway

# start_asker DIR: its answers are what is written to descriptor 8.
start_asker() {
	profile list 'ask_hosts = true' 'deny_hosts = ["xa.test"]'
	mkfifo "$TEST_DIR/answers"
	exec 8<>"$TEST_DIR/answers"
	snugc ask "$1" <"$TEST_DIR/answers" &>"$TEST_DIR/asked" 3>&- 4>&- 8>&- &
	asker=$!
	wait_until grep -qs answering "$TEST_DIR/asked"
}

questions() {
	grep -o 'Allow [^ ]*' "$TEST_DIR/asked" | cut -d ' ' -f 2 | xargs
}

@test "each answer holds for the run, and no longer" {
	start_asker .
	printf '%s\n' y n n >&8
	run listed sh -c 'for h in a b a b; do curl -s "http://$h.test/"; done
		curl -s --cacert ca.pem https://a.test/'
	assert_equal "$(questions)" "a.test b.test"
	assert_equal "$(grep -c '^http 203.0.113.10' "$WORLD/internet.log")" 3
	assert_contains "refused b.test: you answered no"
	not_logged dns b.test
	not_logged internet 203.0.113.11

	run listed curl -s http://a.test/again
	assert_equal "$(questions)" "a.test b.test a.test"
	not_logged internet /again
}

@test "connections wait for one question, and the name is not resolved until it is answered" {
	start_asker .
	background listed curl -sZ --no-progress-meter --parallel-immediate 'http://a.test/[1-5]' >out
	wait_until grep -q "Allow a.test" "$TEST_DIR/asked"
	nothing_logged dns
	printf '%s\n' maybe YES >&8
	wait $!
	assert_equal "$(grep -c hello out) $(questions)" "5 a.test a.test"
}

@test "with nobody there, or someone there for another directory, it is refused at once" {
	mkdir ../other
	start_asker ../other
	echo y >&8
	run listed curl -s http://a.test/
	assert_status 6
	assert_contains 'allow_hosts = ["a.test"]'
	assert_equal "$(questions)" ""
}

@test "nobody is asked without ask_hosts or about a denied name, and a yes opens no loopback" {
	world name loop.test 127.0.0.1
	start_asker .
	printf '%s\n' y y >&8
	run listed curl -s http://xa.test/ http://loop.test/
	assert_contains "it is in deny_hosts" "a loopback address"
	allow b.test
	run listed curl -s http://a.test/
	assert_equal "$(questions)" loop.test
	nothing_logged internet
}

@test "nobody is asked about an address, so a yes does not take a range to this machine" {
	world root host ip address add 10.9.9.9/32 dev eth0
	start_asker .
	profile list 'ask_hosts = true' 'allow_hosts = ["10.0.0.0/8:7001", "203.0.113.0/24:7000"]'
	printf '%s\n' y y >&8
	run talk 10.9.9.9 7000
	nothing_logged host
	assert_contains 'refused 10.9.9.9:7000'
	run listed curl -s http://a.test/
	assert_equal "$output $(questions)" "hello from 203.0.113.10 80 a.test"
}

@test "an asker that leaves refuses what waits, and leaves no socket" {
	start_asker .
	run snugc ask .
	assert_contains "another"
	background listed curl -s http://a.test/ &>out
	wait_until grep -q "Allow a.test" "$TEST_DIR/asked"
	kill -TERM "$asker"
	wait $!
	grep -q "refused a.test" out
	nothing_logged internet
	assert_equal "$(find "$HOME" -type s)" ""
}

@test "a question is withdrawn when its run ends, and a killed asker can be replaced" {
	start_asker .
	run listed curl -s -m 0.5 http://a.test/
	wait_until grep -q "that run has ended" "$TEST_DIR/asked"
	kill -KILL "$asker"
	wait "$asker" || true
	run listed curl -s http://a.test/
	assert_status 6
	rm "$TEST_DIR"/{answers,asked}
	start_asker .
	echo y >&8
	run listed curl -s http://a.test/
	assert_output "hello from 203.0.113.10 80"
}

@test "an asker that comes late finds each run, and one that starts during a question" {
	profile list 'ask_hosts = true'
	background listed sh -c 'touch waits; until [ -e go ]; do sleep 0.05; done; curl -s a.test/1'
	first=$!
	wait_until test -e waits
	start_asker .
	touch go
	wait_until grep -q "Allow a.test" "$TEST_DIR/asked"
	background listed curl -s b.test/2
	printf '%s\n' y y >&8
	wait "$first" $!
	logged internet "GET /1" "GET /2"
}

@test "the sandbox cannot see the way to the asker, even with the whole home" {
	start_asker .
	touch "$XDG_STATE_HOME/seen"
	profile all 'ro = ["{home}"]'
	[[ -e $XDG_STATE_HOME/snug/askers ]]
	run --separate-stderr world host snug -p list,all . -- find "$HOME" -type s -o -name seen -o -name askers
	assert_output "$XDG_STATE_HOME/seen"
}

@test "on a terminal, what was typed before a question is no answer to it" {
	profile list 'ask_hosts = true'
	run python3 - <<-'END'
		import os, pty, subprocess
		def expect(text, seen=b""):
		    while text not in seen:
		        seen += os.read(terminal, 1)
		pid, terminal = pty.fork()
		if pid == 0:
		    os.execlp("snugc", "snugc", "ask")
		expect(b"Ctrl-C")
		os.write(terminal, b"y\n")
		expect(b"y\r\n")
		for answer in "n", "y":
		    run = subprocess.Popen(f"world host snug -p list . -- curl -s a.test/{answer}".split(),
		                           stdin=subprocess.DEVNULL)
		    expect(b"[y/N]")
		    os.write(terminal, f"{answer}\n".encode())
		    run.wait()
		os.write(terminal, b"\3")
		exit(os.waitpid(pid, 0)[1])
	END
	assert_success
	logged internet "GET /y"
	not_logged internet "GET /n"
}

@test "in a subdirectory of a project, it answers for a run on that subdirectory, if there is one" {
	profile list 'ask_hosts = true'
	snugc grant list
	mkdir sub && cd sub
	background snugc ask </dev/null &>"$TEST_DIR/first"
	wait_until grep -qs answering "$TEST_DIR/first"
	grep -F "on $PROJECT that" "$TEST_DIR/first"
	start_run inner -p list .
	background snugc ask </dev/null &>"$TEST_DIR/second"
	wait_until test -s "$TEST_DIR/second"
	grep -F "on $PROJECT/sub that" "$TEST_DIR/second"
}
