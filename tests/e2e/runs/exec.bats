#!/usr/bin/env bats
load ../lib/common
load ../lib/runs
load ../lib/terminal

@test "a command joins the same files, processes and loopback" {
	need curl python3
	hold web
	snugc exec -- sh -c 'echo page >/tmp/index.html; cd /tmp; python3 -m http.server 8000 >/dev/null 2>&1 &'
	wait_until snugc exec -- curl -fso /dev/null localhost:8000
	assert_equal "$(snugc exec -- curl -fs localhost:8000)" page
	assert_equal "$(snugc exec -- pgrep -cfx 'sleep 999')" 1
	run snugc exec -- sh -c 'echo out; echo err >&2; exit 7'
	assert_status 7
	assert_output $'out\nerr'
	assert_equal "$(echo piped | snugc exec -- cat)" piped
	assert_equal "$(snugc exec --cwd /tmp -- pwd)" /tmp
	assert_equal "$(snugc exec -- printf '%s|' '' $'\xff' 'a b')" $'|\xff|a b|'
}

@test "it has the plan's environment, filter and limits, and nothing of the caller's" {
	local facts='env | sort; ulimit -n; umask; ls /proc/self/fd; grep -E "^(Cap|NoNewPrivs|Seccomp|SigBlk)" /proc/self/status'
	local first

	profile tight 'limits.open_files = 77'
	first=$(snug -p tight -- sh -c "$facts")
	hold web -p tight
	umask 077
	run env TOKEN=mine TERM=other snugc exec -- sh -c "$facts" 7</dev/null
	assert_output "$first"
	assert_contains 77 $'Seccomp:\t2'
}

@test "its processes count towards the run's limit, and a run at that limit can still be joined" {
	local fills='import os, time
made = 0
try:
    while made < 500:
        os.fork() or os.close(1) or time.sleep(99) or os._exit(0)
        made += 1
except BlockingIOError:
    print(made)'

	need python3
	profile few 'limits.processes = 20'
	hold web -p few
	# The other four are init, the first command, this one and its parent.
	assert_equal "$(snugc exec -- python3 -c "$fills" 2>/dev/null)" 16
	assert_equal "$(snugc exec -- python3 -c "$fills" 2>/dev/null)" 0
	snugc exec -- pkill python3
}

@test "no process inside can look into a joined command's parent" {
	hold web
	run snugc exec -- sh -c 'cat /proc/$$/environ >/dev/null && ls /proc/$$/fd >/dev/null'
	assert_success
	run snugc exec -- sh -c 'cat /proc/$PPID/environ || ls /proc/$PPID/fd'
	assert_failure
}

@test "its descriptors are under the rules of a launch" {
	hold web
	printf 'one\ntwo\n' >"$HOME/input"
	sh -c 'echo three >>/dev/stdin' <"$HOME/input"
	run snugc exec -- sh -c 'echo four >>/dev/stdin || chmod 777 /dev/stdin' <"$HOME/input"
	assert_contains 'Read-only file system'
	assert_equal "$({ snugc exec -- sh -c 'read -r line' && cat; } <"$HOME/input")" $'two\nthree'
	run snugc exec -- true <"$HOME"
	assert_status 125
	assert_contains 'is a directory'
}

@test "the plan's command rules apply, and a compiled command is the only one" {
	hold careful -p @safe-commands
	snugc exec -- true
	run snugc exec -- sudo true
	assert_status 125
	assert_contains commands.deny

	snugc -o plan.json . -- sleep 998
	background snugx --name fixed plan.json
	wait_until is_listed fixed
	run snugc exec fixed -- touch joined
	assert_status 125
	assert_contains 'only the command that was compiled'
	refute test -e joined
}

@test "a sandbox that only sees another state directory cannot join its runs" {
	local join=(env XDG_STATE_HOME="$XDG_STATE_HOME" "$BUILD/bin/snugc" exec web -- touch joined)

	hold web
	profile reader "ro = ['~', '$BUILD']"
	go_elsewhere
	run env XDG_STATE_HOME="$HOME/other" snug -p reader -- "${join[@]}" < <(:)
	refute test -e "$PROJECT/joined"
	assert_status 125
	assert_contains 'read-only here'
	"${join[@]}"
	test -e "$PROJECT/joined"
}

@test "the control socket answers only a caller that can write the run's record" {
	local call='import os, socket, sys
call = os.memfd_create("call")
os.pwrite(call, b"""{"call": "exec"}""", 0)
run = socket.socket(socket.AF_UNIX)
run.connect(sys.argv[1])
try:
    for fd in 0, call:
        socket.send_fds(run, [b"0"], [fd])
    print(len(run.recv(1)))
except ConnectionError:
    print(0)' id

	need python3
	hold web
	id=$(snugc ps --json | jq -r '.[0].id')
	cd "$XDG_STATE_HOME/snug/live"
	assert_equal "$(python3 -c "$call" "$id" 0>>"../runs/$id")" 1
	assert_equal "$(python3 -c "$call" "$id" <"../runs/$id")" 0
	assert_equal "$(python3 -c "$call" "$id" 0>>"$HOME/other")" 0
}

@test "a timeout ends the command's process group, and not the run" {
	hold web
	run snugc exec --timeout 1 -- sh -c '(trap "" TERM; sleep 8101) & sleep 8102'
	assert_status 124
	assert_contains --timeout
	wait_until refute is_sleeping '810[12]'
	run snugc exec --timeout 1s -- sh -c 'trap "" TERM; sleep 8103'
	assert_status 124
	wait_until refute is_sleeping 8103
	snugc exec --timeout 1m -- true
}

@test "a timeout holds for the caller even if the sandbox stops the command's parent" {
	hold web
	status=0 && snugc exec --timeout 1 -- sh -c 'kill -STOP $PPID; sleep 999' &>said 3>&- || status=$?
	assert_status 124
}

@test "a timeout holds for the caller even if the command never starts" {
	hold web
	snugc exec --status-fd 5 -- true 5>events
	suspend_process "$(jq 'select(.event == "started").pid' events)"
	status=0 && timeout -s KILL 10 snugc exec --timeout 1 -- true &>said 3>&- || status=$?
	assert_status 124
}

@test "a run that is suspended is named as such" {
	hold web
	suspend_process "$HELD"
	run timeout -s KILL 10 snugc exec -- true
	assert_status 125
	assert_contains 'web is suspended'
	kill -CONT "$HELD"
	snugc exec -- true
}

@test "a command that joins a run whose time is up leaves the first one its grace" {
	profile brief 'limits = { timeout = "1s", grace = "30s" }'
	background snug -p brief -- sh -c \
		'trap "touch overdue; until rm go; do sleep 0.1; done; touch cleaned; exit" TERM; sleep 99 & wait' 2>said
	wait_until test -e overdue
	snugc exec -- true
	touch go
	wait $! || true
	test -e cleaned
}

@test "a killed client ends the command's process group, and a signal reaches it" {
	hold web
	background snugc exec -- sh -c 'sleep 8201 & sleep 8202'
	wait_until is_sleeping 8202
	kill -KILL $!
	wait_until refute is_sleeping '820[12]'

	background snugc exec -- sh -c 'trap "exit 9" TERM; sleep 8203 & wait'
	wait_until is_sleeping 8203
	kill -TERM $!
	status=0 && wait $! || status=$?
	assert_status 9
	snugc exec -- true
}

@test "a joined command ends with the run" {
	local client

	hold web
	background snugc exec -- sleep 8301 2>said
	client=$!
	wait_until is_sleeping 8301
	snugc stop
	status=0 && wait $client || status=$?
	assert_status 137
	grep -q 'web has ended' said
	refute is_sleeping 8301
}

@test "fifty at once" {
	local clients=() n

	hold web
	for n in {1..50}; do
		background snugc exec -- sh -c 'touch /tmp/$0; until [ "$(ls /tmp | grep -c ^n)" = 50 ]; do sleep 0.2; done; echo $0' "n$n" >>joined
		clients+=($!)
	done
	wait "${clients[@]}"
	assert_equal "$(sort -u joined | wc -l)" 50
}

@test "with --status-fd, snug's words are apart from the command's" {
	local line

	hold web -p @safe-commands
	run snugc exec --status-fd 5 --timeout 1 -- sh -c 'echo own >&2; exec sleep 99' 5>events
	assert_output own
	assert_equal "$(jq -r '.cause // .event' events | xargs)" 'started notice timeout'
	while read -r line; do assert_schema status <<<"$line"; done <events
	for line in 'web -- sudo true' 'nameless -- true'; do
		# shellcheck disable=SC2086
		run snugc exec --status-fd 5 $line 5>events
		assert_status 125
		assert_output ''
		assert_equal "$(jq -r .event events | xargs)" 'notice exited'
	done
}

@test "a command that is not there gets the usual advice" {
	install -D /bin/true "$HOME/bin/own-tool"
	hold web
	PATH=$HOME/bin:$PATH run -127 snugc exec -- own-tool
	assert_contains 'not found in the sandbox' '/bin/own-tool'
}

@test "a joined shell has a pty of its own, and job control" {
	hold web
	at_terminal <<'EOF'
before = t.modes()
real = os.stat(f"/proc/{t.pid}/fd/0")
t.run("snugc exec", INSIDE)
assert f"{real.st_dev}:{real.st_ino}" not in t.run("stat -Lc %d:%i /proc/*/fd/* /dev/tty", INSIDE)
t.type("sleep 8401\n")
until(lambda: state_of(8401) == "S")
t.type("\x1a")
t.expect("Stopped")
t.type("fg\n")
until(lambda: state_of(8401) == "S")
t.type("\x03")
until(lambda: state_of(8401) is None)
t.run("exit 7")
assert t.status() == 7

t.type("snugc exec -- sleep 8402\n")
until(lambda: state_of(8402) == "S")
t.type("\x1a")
assert "Stopped" in t.expect(HOST)
t.type("fg\n")
until(lambda: state_of(8402) == "S")
t.type("\x03")
t.expect(HOST)
assert t.status() == 130

t.run("snugc exec -- sh -c 'trap \"\" HUP; yes &'")
assert t.modes() == before
EOF
	is_listed web
}

@test "what a command leaves in the background outlasts its pty" {
	hold web
	at_terminal <<'EOF'
t.run("snugc exec -- sh -c 'sleep 8403 & until pgrep -fx \"sleep 8403\"; do :; done'")
EOF
	snugc exec -- pgrep -fx 'sleep 8403'
}

@test "a debugger can attach to the first command" {
	need strace
	hold web
	run snugc exec -- sh -c 'timeout 0.3 strace -p "$(pgrep -fx "sleep 999")"'
	assert_contains attached
}

@test "the example harness keeps its state over 200 calls" {
	cp "$ROOT/examples/harness/harness.toml" "$TEST_DIR"
	snugc allow "$TEST_DIR/harness.toml"
	snugc -f "$TEST_DIR/harness.toml" -p harness -o "$TEST_DIR/plan.json" .
	echo dummy >~/private
	{
		echo '{"command": "sleep 8501 &"}'
		yes '{"command": "echo >>/tmp/count"}' | head -n 195
		echo '{"command": "sleep 99", "timeout": 1}'
		echo '{"command": "sudo id"}'
		echo '{"command": "exit 125"}'
		echo '{"command": "wc -l </tmp/count; pgrep -cfx sleep.8501; cat ~/private"}'
	} | "$ROOT/examples/harness/harness" "$TEST_DIR/plan.json" >"$TEST_DIR/answers"
	run jq -sc 'length, (.[-4:][] | [.started, .status, .cause, .stdout, (.notices | length), .stderr != ""])' "$TEST_DIR/answers"
	assert_output '200
[true,124,"timeout","",1,false]
[false,125,"exit","",1,false]
[true,125,"exit","",0,false]
[true,1,"exit","195\n1\n",0,true]'
	refute is_sleeping 8501
}
